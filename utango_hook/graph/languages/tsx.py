from utango_hook.graph.languages.typescript import LANGUAGE as TYPESCRIPT

LANGUAGE = TYPESCRIPT._replace(grammar="tree_sitter_typescript.language_tsx")
