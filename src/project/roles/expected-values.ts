import { posix } from 'node:path';
import { MAX_CODE } from '../runners/test-files.js';
import { differences, type Layout, type ReadText } from '../trees/layout.js';
import { isCode, servesTests } from './classify.js';
import { isInstalled } from './dependencies.js';
import { isSourceIn, type Roles } from './roles.js';

const TELLING_WORD =
  /(?<![a-z])(expected|expectations?|approved|verified|(golden|fixture|snapshot|baseline|spec|case|vector|test)s?)(?![a-z])/i;
// A test may well check one of these, which is the product's own all the same.
const INTERFACE = /^\.github\/|openapi|asyncapi|swagger|schema|\.(proto|graphql|gemspec|podspec)$/i;
const PIECE_OF_A_PATH = /['"`/][^'"`/\s]{1,200}(?=['"`/])/g;

/**
 * The base's expected values that the head changed, outside the usual test paths. A name such as `spec/expected.json`
 * is not enough, since real data has such names too: the base's tests must name the file, and its source must not.
 */
export async function expectedValues(base: Layout, head: Layout, roles: Roles, read: ReadText): Promise<string[]> {
  const isSource = isSourceIn(roles);
  const suspects = differences(base, head)
    .filter((path) => base.has(path) && TELLING_WORD.test(path) && !INTERFACE.test(path))
    .filter((path) => isSource(path) && !isCode(path) && !isInstalled(path));
  if (suspects.length === 0) return [];

  const code = [...base.keys()].filter((path) => isCode(path) && !isInstalled(path));
  const isProduct = (path: string): boolean => isSource(path) && !servesTests(path);
  async function namedIn(files: string[], paths: string[]): Promise<Set<string>> {
    const wanted = new Set(paths.flatMap(namesOf));
    const seen = new Set<string>();
    for (const file of wanted.size > 0 ? files : []) {
      for (const piece of (await read(base.get(file))).slice(0, MAX_CODE).match(PIECE_OF_A_PATH) ?? []) {
        for (const name of [piece, piece.slice(1)]) if (wanted.has(name)) seen.add(name);
      }
    }
    return new Set(paths.filter((path) => namesOf(path).some((name) => seen.has(name))));
  }
  const tests = code.filter((path) => !isProduct(path));
  const ofTests = [...(await namedIn(tests, suspects))];
  const ofProduct = await namedIn(code.filter(isProduct), ofTests);
  return ofTests.filter((path) => !ofProduct.has(path));
}

/** Code names a file outright, as a module with no ending, or by a folder that it reads through. */
function namesOf(path: string): string[] {
  const { base, name, dir } = posix.parse(path);
  return [base, `/${name}`, ...dir.split('/').filter((folder) => TELLING_WORD.test(folder))];
}
