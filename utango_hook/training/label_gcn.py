"""Label-GCN and the context vector (UTango 4.1).

N nodes, E edges, M changed nodes, S context slots, D the node width.
"""

import torch
from torch import Tensor, nn

from utango_hook.graph.nodes import Kind, Link
from utango_hook.model.features.graph import SLOTS_PER_HOP
from utango_hook.training.config import Config

_LABELS = 3


def summed(values: Tensor, index: Tensor, like: Tensor) -> Tensor:
    """Rows of `values` added up by `index`, into as many rows as `like` has.

    `index_add` and `scatter_reduce` export to ONNX with silently wrong results.
    """
    total = values.new_zeros(like.shape[0], values.shape[1])
    return total.scatter_add(0, index[:, None].expand_as(values), values)


class LabelGCN(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width = config.node_width
        self.kinds = nn.Embedding(len(Kind), config.word_width)
        nn.init.normal_(self.kinds.weight, std=0.2)
        self.content = nn.Linear(config.word_width, width)
        self.labels = nn.Embedding(_LABELS, width)  # The label rows of the first weight matrix.
        nn.init.normal_(self.labels.weight, std=0.2)
        self.second = nn.Linear(width, width)
        # Per layer, a gate for each kind of edge in each direction; the paper's stay at one.
        self.gates = nn.Parameter(torch.ones(2, 2 * len(Link), width), config.evidence)
        self.context = nn.Linear(config.hops * SLOTS_PER_HOP * width, width)
        nn.init.ones_(self.context.bias)

    def forward(
        self, words: Tensor, types: Tensor, edges: Tensor, changed: Tensor, contexts: Tensor
    ) -> Tensor:
        """The contextualised embedding of each changed node: (M, D)."""
        vectors = self.propagate(words + self.kinds(types[:, 0]), types[:, 1], edges)  # (N, D)
        own = vectors.index_select(0, changed)
        if not (self.config.context and self.config.graph):
            return own
        around = nn.functional.embedding(contexts.clamp(min=0), vectors)  # (M, S, D)
        context: Tensor = self.context((around * (contexts >= 0)[..., None]).flatten(1))
        return own * context

    def propagate(self, content: Tensor, labels: Tensor, edges: Tensor) -> Tensor:
        if not self.config.graph:
            edges = edges[:0]
        source, target, link = edges[:, 0], edges[:, 1], edges[:, 2]
        degree = 1 + summed(torch.ones_like(source[:, None]).float(), target, content)  # (N, 1)
        scale = degree.rsqrt()

        def spread(layer: int, own: Tensor, shown: Tensor) -> Tensor:
            """D^-1/2 (A + I) D^-1/2, with `own` on the diagonal and `shown` off it."""
            gates = self.gates[layer].index_select(0, link)
            messages = (shown * scale).index_select(0, source) * gates  # (E, D)
            return (own * scale + summed(messages, target, own)) * scale

        first = self.content(content)
        # A node sees its neighbours' labels and never its own.
        hidden = self.second(spread(0, first, first + self.labels(labels)).relu())
        return spread(1, hidden, hidden).tanh()
