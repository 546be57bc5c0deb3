from utango_hook.graph.languages.javascript import LANGUAGE as JAVASCRIPT

LANGUAGE = JAVASCRIPT._replace(
    grammar="tree_sitter_typescript.language_typescript",
    blocks=JAVASCRIPT.blocks + " interface_body enum_body",
    functions=JAVASCRIPT.functions + " function_signature method_signature",
    types=JAVASCRIPT.types + " abstract_class_declaration interface_declaration enum_declaration "
    "type_alias_declaration internal_module",
    declarations=JAVASCRIPT.declarations + " public_field_definition.name property_signature.name "
    "enum_assignment.name",
)
