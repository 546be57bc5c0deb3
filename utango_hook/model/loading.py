"""Loading a network while other work goes on."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from utango_hook.background import in_background
from utango_hook.model.card import NETWORK_FILE, read_card, read_checked

if TYPE_CHECKING:
    from utango_hook.model.runtime import Network


@cache
def start_loading(folder: str) -> Callable[[], Network]:
    """The file is read while the runtime is imported. Calling the result waits for the network."""
    content = in_background(lambda: read_checked(folder, NETWORK_FILE, read_card(folder).checksum))
    from utango_hook.model.runtime import Network

    return in_background(lambda: Network(content()))


def load_network(folder: str) -> Network:
    return start_loading(folder)()
