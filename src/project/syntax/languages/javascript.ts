import type { Language } from './language.js';

/** TypeScript too. */
export const javascript: Language = {
  kinds: {
    function:
      'function_declaration function_expression generator_function generator_function_declaration arrow_function method_definition',
    class: 'class class_declaration abstract_class_declaration',
    block: 'statement_block',
    if: 'if_statement',
    ternary: 'ternary_expression',
    switch: 'switch_statement',
    case: 'switch_case switch_default',
    loop: 'for_statement for_in_statement while_statement do_statement',
    catch: 'catch_clause',
    return: 'return_statement',
    throw: 'throw_statement',
    binding: 'variable_declarator assignment_expression field_definition public_field_definition enum_assignment',
    update: 'update_expression augmented_assignment_expression',
    call: 'call_expression new_expression',
    member: 'member_expression',
    index: 'subscript_expression',
    binary: 'binary_expression',
    unary: 'unary_expression',
    list: 'array object',
    pair: 'pair',
    name: 'identifier property_identifier private_property_identifier shorthand_property_identifier shorthand_property_identifier_pattern this',
    string: 'string template_string',
    interpolation: 'template_substitution',
    regex: 'regex',
    number: 'number',
    keyword: 'true false null undefined',
    wrapper:
      'expression_statement parenthesized_expression else_clause await_expression non_null_expression as_expression satisfies_expression computed_property_name',
  },
  variable: /^(?:[\w.?]*\.)?env\??(?:\.get\(|\.?\[|\.)['"`]?(\w+)['"`]?[\])]?$/,
  surroundings:
    /^(process\.(argv|execArgv|mainModule|title|moduleLoadList|env)|require\.(main|cache)|module\.(parent|children)|\w+\._cache|global(This)?|new Error\(\)|.*\.(stack|caller)|.*\bgetCallSites?\(.*\))$/s,
  underTest:
    /^(typeof ?\(?((global(This)?|window)\.)?(jest|vi|describe|it|test|expect|beforeEach|jasmine|mocha)\)?|(global(This)?|window)\.(jest|vi|describe|it|test|expect|jasmine|__(vitest|jest|coverage|TEST)\w*))$/,
  equality: /^(equals?|isEqual(To)?|eq|asymmetricMatch|hasInstance)$/,
  never: (expression) => (expression.startsWith('typeof') ? '(typeof undefined)' : '(undefined)'),
  opaque: (text) => `String('${text}')`,
  throwing: "if ([].length === 0) throw new Error('probe');",
  returningNothing: ({ file }) =>
    `if ([].length === 0) return${/\.[cm]?tsx?$/.test(file.path) ? ' undefined as never' : ''};`,
  returningJunk: ({ file }) =>
    `if ([].length === 0) return 'probe'${/\.[cm]?tsx?$/.test(file.path) ? ' as never' : ''};`,
  prefixed: (statement, body) => `{ ${statement} return ${body}; }`,
};
