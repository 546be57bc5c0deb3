from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_java.language",
    blocks="block class_body interface_body enum_body enum_body_declarations constructor_body "
    "annotation_type_body switch_block",
    functions="method_declaration constructor_declaration compact_constructor_declaration",
    closures="lambda_expression",
    types="class_declaration interface_declaration enum_declaration record_declaration "
    "annotation_type_declaration",
    branches="if_statement switch_expression",
    loops="for_statement enhanced_for_statement while_statement do_statement",
    clauses="catch_clause finally_clause switch_block_statement_group switch_rule",
    jumps="return_statement throw_statement break_statement continue_statement",
    imports="import_declaration",
    declarations="variable_declarator.name formal_parameter.name catch_formal_parameter.name "
    "enhanced_for_statement.name resource.name enum_constant.name lambda_expression.parameters "
    "instanceof_expression.name",
    assignments="assignment_expression.left",
    updates="update_expression",
    calls="method_invocation.name object_creation_expression.type",
    members="field_access.field method_invocation.name",
    implicit_self=True,
)
