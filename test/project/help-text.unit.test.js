import t from 'tap';
import { helpTextOf } from '#src/project/syntax/help-text.js';

const DOC = '"""Lends books."""';
const command = (above, below = '') => `${above}\ndef lend():\n    ${DOC}\n${below}\n`;

t.test('a docstring is help where its file hands it to a parser', async (t) => {
  const cases = [
    ['argparse', true, 'a.py', `${DOC}\nparser = ArgumentParser(description=__doc__)\n`],
    ['docopt', true, 'a.py', `#!/usr/bin/env python\n${DOC}\nargs = docopt(__doc__)\n`],
    ['click', true, 'a.py', command('@click.command()\n@click.option("--days")')],
    ['typer', true, 'a.py', command('', 'typer.run(lend)')],
    ["a function's own", true, 'a.py', command('', 'sub.add_parser("lend", help=lend.__doc__)')],
    ['clap', true, 'a.rs', '#[derive(Parser)]\nstruct Cli {\n    /// Lends books.\n    lend: bool,\n}\n'],
    ["clap's summary", true, 'a.rs', '/// Lends books.\n#[derive(Debug, clap::Parser)]\nstruct Cli {}\n'],
    ['a plain module', false, 'a.py', `${DOC}\n`],
    ['a function beside printed help', false, 'a.py', command('', 'docopt(__doc__)')],
    ['a plain struct', false, 'a.rs', '/// Lends books.\n#[derive(Debug)]\nstruct Cli {}\n'],
  ];
  for (const [name, isHelp, path, text] of cases)
    t.equal(/Lends books/.test(await helpTextOf(path, text)), isHelp, name);
});
