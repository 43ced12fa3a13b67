import type { Language } from './language.js';

const THROWING = "raise RuntimeError('probe')";

export const python: Language = {
  kinds: {
    function: 'function_definition lambda',
    class: 'class_definition',
    block: 'block',
    if: 'if_statement elif_clause',
    ternary: 'conditional_expression',
    switch: 'match_statement',
    case: 'case_clause',
    loop: 'for_statement while_statement for_in_clause',
    catch: 'except_clause',
    return: 'return_statement',
    throw: 'raise_statement',
    binding: 'assignment named_expression',
    update: 'augmented_assignment',
    call: 'call',
    member: 'attribute',
    index: 'subscript',
    binary: 'binary_operator boolean_operator comparison_operator',
    unary: 'unary_operator not_operator',
    list: 'list tuple set dictionary expression_list list_pattern tuple_pattern',
    pair: 'pair keyword_argument',
    name: 'identifier',
    string: 'string',
    interpolation: 'interpolation',
    number: 'integer float',
    keyword: 'true false none ellipsis',
    wrapper: 'expression_statement parenthesized_expression else_clause await case_pattern',
  },
  variable:
    /^(?:(?:\w+\.)?(?:environ(?:\.get\(|\[)|getenv\()\s*|(?=['"]\w+['"] (?:not )?in (?:\w+\.)?environ$))['"](\w+)['"](?:[^()]*[\])]| (?:not )?in [\w.]+)$/,
  surroundings:
    /^((\w+|__import__\(.sys.\))\.(modules|argv|orig_argv|_getframe|environ)|modules|argv|inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|format|walk)_stack|.*\.(co_name|co_filename|f_globals)|(has|get)attr\(sys,.*)$/,
  equality: /^__(eq|ne|contains)__$/,
  never: () => 'False',
  opaque: (text) => `str('${text}')`,
  throwing: THROWING,
  returningNothing: () => 'return',
  // Python checks what most of its special methods return.
  returningJunk: (fn) => (fn.child('name')?.text.startsWith('__') ? undefined : "return 'probe'"),
  prefixed: (statement) => (statement === THROWING ? '1 // 0' : statement.slice('return '.length) || 'None'),
};
