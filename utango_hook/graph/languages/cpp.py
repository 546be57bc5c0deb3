from utango_hook.graph.languages.c import LANGUAGE as C

LANGUAGE = C._replace(
    grammar="tree_sitter_cpp.language",
    closures="lambda_expression",
    types=C.types + " class_specifier namespace_definition",
    loops=C.loops + " for_range_loop",
    clauses=C.clauses + " catch_clause",
    jumps=C.jumps + " throw_statement",
    imports=C.imports + " using_declaration",
    declarations=C.declarations + " for_range_loop.declarator alias_declaration.name "
    "optional_parameter_declaration.declarator",
    members=C.members + " qualified_identifier.name",
    names=C.names + " namespace_identifier",
    implicit_self=True,
)
