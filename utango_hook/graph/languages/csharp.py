from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_c_sharp.language",
    blocks="block declaration_list enum_member_declaration_list switch_body accessor_list "
    "preproc_if preproc_else preproc_elif",
    functions="method_declaration constructor_declaration destructor_declaration "
    "property_declaration indexer_declaration operator_declaration local_function_statement",
    closures="lambda_expression anonymous_method_expression",
    types="class_declaration struct_declaration interface_declaration enum_declaration "
    "record_declaration namespace_declaration",
    branches="if_statement switch_statement",
    loops="for_statement foreach_statement while_statement do_statement",
    clauses="catch_clause finally_clause switch_section",
    jumps="return_statement throw_statement break_statement continue_statement",
    imports="using_directive",
    declarations="variable_declarator.name parameter.name foreach_statement.left "
    "catch_declaration.name declaration_expression.name declaration_pattern.name "
    "enum_member_declaration.name lambda_expression.parameters",
    assignments="assignment_expression.left",
    updates="postfix_unary_expression",
    calls="invocation_expression.function object_creation_expression.type",
    members="member_access_expression.name member_binding_expression.name",
    names="identifier implicit_parameter",
    implicit_self=True,
)
