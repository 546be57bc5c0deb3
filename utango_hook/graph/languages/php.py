from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_php.language_php",
    blocks="compound_statement declaration_list enum_declaration_list switch_block colon_block",
    functions="function_definition method_declaration",
    closures="anonymous_function arrow_function",
    types="class_declaration interface_declaration trait_declaration enum_declaration",
    branches="if_statement else_if_clause switch_statement",
    loops="for_statement foreach_statement while_statement do_statement",
    clauses="else_if_clause else_clause catch_clause finally_clause case_statement "
    "default_statement",
    jumps="return_statement throw_expression break_statement continue_statement",
    imports="namespace_use_declaration",
    declarations="simple_parameter.name variadic_parameter.name property_promotion_parameter.name "
    "property_element.name const_element.0 enum_case.name",
    assignments="assignment_expression.left foreach_statement.1 catch_clause.name",
    updates="augmented_assignment_expression.left update_expression.argument",
    calls="function_call_expression.function member_call_expression.name "
    "scoped_call_expression.name object_creation_expression.0",
    members="member_access_expression.name member_call_expression.name "
    "scoped_call_expression.name class_constant_access_expression.1",
    names="name",
    block_scoped=False,
)
