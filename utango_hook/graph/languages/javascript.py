from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_javascript.language",
    blocks="statement_block class_body switch_body",
    functions="function_declaration generator_function_declaration method_definition",
    closures="arrow_function function_expression generator_function",
    types="class_declaration",
    branches="if_statement switch_statement",
    loops="for_statement for_in_statement while_statement do_statement",
    clauses="else_clause catch_clause finally_clause switch_case switch_default",
    jumps="return_statement throw_statement break_statement continue_statement",
    imports="import_statement",
    declarations="variable_declarator.name formal_parameters arrow_function.parameter "
    "for_in_statement.left catch_clause.parameter field_definition.property pair_pattern.value",
    assignments="assignment_expression.left",
    updates="augmented_assignment_expression.left update_expression.argument",
    calls="call_expression.function new_expression.constructor",
    members="member_expression.property pair.key",
    names="identifier property_identifier private_property_identifier type_identifier "
    "shorthand_property_identifier shorthand_property_identifier_pattern",
)
