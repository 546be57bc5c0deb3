from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_ruby.language",
    blocks="body_statement block_body then else do begin ensure",
    functions="method singleton_method",
    closures="do_block block lambda",
    types="class module singleton_class",
    branches="if unless elsif case if_modifier unless_modifier",
    loops="while until for",
    clauses="elsif when rescue",
    jumps="return break next",
    imports="",
    declarations="method_parameters block_parameters lambda_parameters exception_variable",
    assignments="assignment.left for.pattern",
    updates="operator_assignment.left",
    calls="call.method",
    members="call.method scope_resolution.name",
    names="identifier constant instance_variable class_variable",
    block_scoped=False,
    implicit_self=True,
)
