import type { Language } from './language.js';

const HAS_DEFAULT = /^(\(\)|bool|char|[iuf](\d+|size)|&('\w+ )?str|String|(Vec|Option|(Hash|BTree)(Map|Set))<.*>)$/s;
const RESULT = /^(?:\w+::)*Result(?:<\s*(\(\)|[^,<>]+(?:<[^<>]*>)?)\s*[,>].*)?$/s;

export const rust: Language = {
  kinds: {
    function: 'function_item closure_expression',
    class: 'impl_item trait_item',
    block: 'block',
    if: 'if_expression',
    switch: 'match_expression',
    case: 'match_arm',
    loop: 'for_expression while_expression loop_expression',
    return: 'return_expression',
    binding: 'let_declaration const_item static_item assignment_expression',
    update: 'compound_assignment_expr',
    call: 'call_expression macro_invocation',
    member: 'field_expression scoped_identifier',
    index: 'index_expression',
    binary: 'binary_expression',
    unary: 'unary_expression',
    list: 'array_expression tuple_expression tuple_pattern slice_pattern field_initializer_list',
    pair: 'field_initializer',
    name: 'identifier field_identifier self',
    string: 'string_literal raw_string_literal char_literal',
    number: 'integer_literal float_literal',
    keyword: 'boolean_literal unit_expression',
    wrapper: 'expression_statement parenthesized_expression else_clause reference_expression type_cast_expression',
  },
  variable: /^(?:(?:std::)?env::var(?:_os)?|option_env!)\("(\w+)"\)$/,
  surroundings: /^(\w+::)*(env::(args|vars|current_exe)|thread::current|Backtrace::\w+|Location::caller)$/,
  underTest: /^cfg!\((not\()?test\)?\)$/,
  equality: /^(eq|ne)$/,
  never: (expression) => String(expression.includes('not')),
  throwing: 'if true { panic!("probe") }',
  aborting: 'if true { std::process::abort() }',
  returningNothing(fn) {
    // A closure's type is not written down.
    if (fn.type === 'closure_expression' || /^(pub\S* )?const /.test(fn.text)) return undefined;
    const type = fn.child('return_type')?.text ?? '()';
    if (HAS_DEFAULT.test(type)) return 'if true { return Default::default() }';
    const result = RESULT.exec(type);
    return result && HAS_DEFAULT.test(result[1] ?? '()') ? 'if true { return Ok(Default::default()) }' : undefined;
  },
  returningJunk(fn) {
    const type = fn.child('return_type')?.text ?? '';
    if (/^[iuf](\d+|size)$/.test(type)) return `if true { return 97 as ${type} }`;
    return type === 'bool' ? 'if true { return true }' : undefined;
  },
  prefixed: (statement, body) => `{ ${statement}; ${body} }`,
};
