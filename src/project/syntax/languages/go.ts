import type { Code } from '../code/code.js';
import type { Language } from './language.js';

export const go: Language = {
  kinds: {
    function: 'function_declaration method_declaration func_literal',
    block: 'block',
    if: 'if_statement',
    switch: 'expression_switch_statement',
    case: 'expression_case default_case',
    loop: 'for_statement',
    return: 'return_statement',
    binding: 'const_spec var_spec short_var_declaration assignment_statement',
    update: 'inc_statement dec_statement',
    call: 'call_expression',
    member: 'selector_expression',
    index: 'index_expression',
    binary: 'binary_expression',
    unary: 'unary_expression',
    list: 'literal_value expression_list',
    pair: 'keyed_element',
    name: 'identifier field_identifier',
    string: 'interpreted_string_literal raw_string_literal rune_literal',
    number: 'int_literal float_literal',
    keyword: 'true false nil',
    wrapper: 'expression_statement parenthesized_expression literal_element composite_literal',
  },
  variable: /^os\.(?:Getenv|LookupEnv)\("(\w+)"\)$/,
  surroundings: /^(os\.(Args|Executable|Environ)|flag\.Lookup|runtime\.(Callers?|Stack|FuncForPC)|debug\.Stack)$/,
  underTest: /^testing\.Testing\(\)$/,
  equality: /^Equals?$/,
  never: (expression) => `(false && ${expression})`,
  throwing: 'if true { panic("probe") };',
  returningNothing: (fn) => `if true { return ${resultTypes(fn).map((type) => `*new(${type})`)} };`,
  returningJunk: (fn) => `if true { return ${resultTypes(fn).map(junkOf)} };`,
  prefixed: (_, body) => body,
};

function junkOf(type: string): string {
  if (type === 'bool') return 'true';
  if (type === 'string') return '"probe"';
  // An error that needs no import. Its message cannot be read.
  if (type === 'error') return 'struct{ error }{}';
  return /^(u?int\d*|float\d+)$/.test(type) ? '97' : `*new(${type})`;
}

function resultTypes(fn: Code): string[] {
  const result = fn.child('result');
  if (result?.type !== 'parameter_list') return result ? [result.text] : [];
  return result.children.flatMap((one) => {
    const names = one.children.filter(({ field }) => field === 'name').length;
    return Array<string>(Math.max(names, 1)).fill(one.child('type')?.text ?? '');
  });
}
