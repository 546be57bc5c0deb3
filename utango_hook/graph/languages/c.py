from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_c.language",
    blocks="compound_statement declaration_list field_declaration_list enumerator_list "
    "preproc_if preproc_ifdef preproc_else preproc_elif",
    functions="function_definition preproc_function_def",
    closures="",
    types="struct_specifier union_specifier enum_specifier",
    branches="if_statement switch_statement",
    loops="for_statement while_statement do_statement",
    clauses="else_clause case_statement",
    jumps="return_statement break_statement continue_statement goto_statement",
    imports="preproc_include",
    declarations="declaration.declarator field_declaration.declarator type_definition.declarator "
    "parameter_declaration.declarator enumerator.name preproc_def.name",
    assignments="assignment_expression.left",
    updates="update_expression.argument",
    calls="call_expression.function",
    members="field_expression.field field_designator",
)
