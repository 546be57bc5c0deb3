from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_kotlin.language",
    blocks="block class_body enum_class_body lambda_literal",
    functions="function_declaration secondary_constructor",
    closures="annotated_lambda anonymous_function",
    types="class_declaration object_declaration companion_object",
    branches="if_expression when_expression",
    loops="for_statement while_statement do_while_statement",
    clauses="when_entry catch_block finally_block",
    jumps="return_expression throw_expression",
    imports="import",
    declarations="variable_declaration.0 parameter.0 class_parameter catch_block.0 enum_entry",
    assignments="assignment.left",
    updates="",
    calls="call_expression.0",
    members="navigation_expression.1",
    implicit_self=True,
)
