"""The delta-PDG in Graphviz's DOT language."""

from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Link
from utango_hook.text import printable

_LABELS = (("old", "red"), ("new", "darkgreen"), ("both", "gray50"))
_STYLES = {Link.CONTROL: "solid", Link.FLOW: "dotted", Link.VERSION: "bold"}


def to_dot(delta: Delta) -> str:
    numbers = {node: number for number, node in enumerate(delta.nodes)}
    rows = ["digraph delta {", "  node [shape=box, fontname=monospace];"]
    for node, number in numbers.items():
        version, colour = _LABELS[node.label]
        text = b" ".join(delta.text(node).split()).decode(errors="replace")[:80]
        rows.append(
            f"  n{number} [label={_quoted(f'{version} {node.first}: {text}')}, color={colour}, "
            f"version={version}, kind={node.kind.name.lower()}, line={node.first}, "
            f"file={_quoted(delta.change.files[node.file].path)}];"
        )
    for source, target, link, name in delta.edges:
        label = f"{link.name.lower()} {name.decode(errors='replace')}".strip()
        rows.append(
            f"  n{numbers[source]} -> n{numbers[target]} "
            f"[label={_quoted(label)}, style={_STYLES.get(link, 'dashed')}];"
        )
    return "\n".join([*rows, "}\n"])


def _quoted(text: str) -> str:
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
