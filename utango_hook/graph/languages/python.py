from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_python.language",
    blocks="block",
    functions="function_definition",
    closures="lambda list_comprehension set_comprehension dictionary_comprehension "
    "generator_expression",
    types="class_definition",
    branches="if_statement elif_clause match_statement",
    loops="for_statement while_statement",
    clauses="elif_clause else_clause except_clause finally_clause case_clause",
    jumps="return_statement raise_statement break_statement continue_statement",
    imports="import_statement import_from_statement future_import_statement",
    declarations="parameters lambda_parameters for_in_clause.left",
    assignments="assignment.left for_statement.left as_pattern_target named_expression.name",
    updates="augmented_assignment.left",
    calls="call.function",
    members="attribute.attribute keyword_argument.name",
    block_scoped=False,
)
