from utango_hook.graph.languages import Language

LANGUAGE = Language(
    grammar="tree_sitter_rust.language",
    blocks="block declaration_list field_declaration_list enum_variant_list match_block",
    functions="function_item function_signature_item macro_definition",
    closures="closure_expression",
    types="struct_item enum_item union_item trait_item impl_item mod_item type_item",
    branches="if_expression match_expression",
    loops="for_expression while_expression loop_expression",
    clauses="else_clause match_arm",
    jumps="return_expression break_expression continue_expression",
    imports="use_declaration extern_crate_declaration",
    declarations="let_declaration.pattern let_condition.pattern parameter.pattern "
    "closure_parameters for_expression.pattern match_arm.pattern const_item.name "
    "static_item.name field_declaration.name enum_variant.name",
    assignments="assignment_expression.left",
    updates="compound_assignment_expr.left",
    calls="call_expression.function macro_invocation.macro",
    members="field_expression.field scoped_identifier.name scoped_type_identifier.name "
    "field_initializer.field",
    names="identifier type_identifier field_identifier shorthand_field_identifier",
)
