"""The main keys, on the last line."""

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Static


class KeyBar(Static):
    """One text. Textual's footer mounts a widget per key whenever the focus moves, which lags."""

    def on_mount(self) -> None:
        self.auto_links = False
        self.screen.bindings_updated_signal.subscribe(self, self._show, immediate=True)

    def _show(self, screen: Screen[object]) -> None:
        shown: dict[str, Binding] = {}
        for active in screen.active_bindings.values():
            if active.binding.show:
                shown.setdefault(active.binding.action, active.binding)
        keys = (
            Text.assemble(
                (self.app.get_key_display(binding), "bold magenta"),
                f" {binding.description}",
                style=Style(meta={"@click": f"app.simulate_key({binding.key!r})"}),
            )
            for binding in shown.values()
        )
        self.update(Text(" ").join(keys), layout=False)
