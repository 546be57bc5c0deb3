from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_go.language",
    blocks="block statement_list field_declaration_list interface_type import_declaration "
    "import_spec_list const_declaration var_spec_list",
    functions="function_declaration method_declaration method_elem",
    closures="func_literal",
    types="type_spec type_alias",
    branches="if_statement expression_switch_statement type_switch_statement select_statement",
    loops="for_statement",
    clauses="expression_case type_case communication_case default_case",
    jumps="return_statement break_statement continue_statement goto_statement",
    imports="import_spec",
    declarations="short_var_declaration.left var_spec.name const_spec.name range_clause.left "
    "parameter_declaration.name variadic_parameter_declaration.name field_declaration.name "
    "type_switch_statement.alias",
    assignments="assignment_statement.left",
    updates="inc_statement dec_statement",
    calls="call_expression.function",
    members="selector_expression.field qualified_type.name",
    names="identifier type_identifier field_identifier package_identifier",
)
