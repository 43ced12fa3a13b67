import type { Language } from './language.js';

const NOTHING: Record<string, string> = {
  void_type: '',
  boolean_type: 'false',
  integral_type: '0',
  floating_point_type: '0',
};
const JUNK = new Map(Object.entries({ boolean: 'true', int: '97', long: '97', double: '97', String: '"probe"' }));

export const java: Language = {
  kinds: {
    function: 'method_declaration constructor_declaration compact_constructor_declaration',
    class: 'class_declaration interface_declaration enum_declaration record_declaration',
    block: 'block constructor_body',
    if: 'if_statement',
    ternary: 'ternary_expression',
    switch: 'switch_expression',
    case: 'switch_block_statement_group switch_rule',
    loop: 'for_statement enhanced_for_statement while_statement do_statement',
    catch: 'catch_clause',
    return: 'return_statement yield_statement',
    throw: 'throw_statement',
    binding: 'variable_declarator assignment_expression',
    update: 'update_expression',
    call: 'method_invocation object_creation_expression',
    member: 'field_access',
    index: 'array_access',
    binary: 'binary_expression',
    unary: 'unary_expression',
    list: 'array_initializer',
    name: 'identifier this',
    string: 'string_literal character_literal',
    number: 'decimal_integer_literal hex_integer_literal decimal_floating_point_literal',
    keyword: 'true false null_literal',
    wrapper: 'expression_statement parenthesized_expression cast_expression array_creation_expression',
  },
  variable: /^(?:System\.(?:getenv|getProperty)|Boolean\.getBoolean)\("([\w.]+)"[^()]*\)$/,
  surroundings:
    /^(.*\.getStackTrace\(\)|StackWalker|Class\.forName\(.*|System\.getProperty\("(java\.class\.path|sun\.java\.command)".*)$/s,
  equality: /^equals$/,
  never: () => 'false',
  throwing: 'if (true) throw new Error("probe");',
  aborting: 'Runtime.getRuntime().halt(1);',
  returningNothing(fn) {
    // A constructor must set its final fields.
    const type = fn.child('type')?.type;
    return type && `if (true) return ${NOTHING[type] ?? 'null'};`;
  },
  returningJunk(fn) {
    const junk = JUNK.get(fn.child('type')?.text ?? '');
    return junk && `if (true) return ${junk};`;
  },
  prefixed: (_, body) => body,
};
