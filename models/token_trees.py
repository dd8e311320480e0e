"""Several questions as one row of tokens, in which a mask lets each see only its own."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from .batches import Tokens


class TokenTree(NamedTuple):
    nodes: dict[Tokens, int]  # for each beginning of a question, the place of its last token in the row
    ends: list[Tokens]  # the questions


def grow_trees(questions: Iterable[Tokens], most: int) -> list[TokenTree]:
    """Trees of up to `most` tokens, or of one question. Questions that begin alike share those tokens."""
    trees: list[TokenTree] = []
    for question in sorted(set(questions) - {()}):
        path = _path(question)
        if not trees or len(trees[-1].nodes.keys() | path) > most:
            trees.append(TokenTree({}, []))
        nodes, ends = trees[-1]
        for node in path:
            nodes.setdefault(node, len(nodes))
        ends.append(question)
    return trees


def tree_inputs(trees: list[TokenTree], cached: int, padding: int) -> tuple[Tensor, Tensor, Tensor]:
    """A batch's tokens, their places in their questions, and the additive mask that follows a cache."""
    length = max(len(tree.nodes) for tree in trees)
    tokens, depths = torch.full((len(trees), length), padding), torch.zeros(len(trees), length).long()
    together = torch.zeros(len(trees), length, length, dtype=torch.bool)
    for row, (nodes, ends) in enumerate(trees):
        tokens[row, : len(nodes)] = torch.tensor([node[-1] for node in nodes])
        depths[row, : len(nodes)] = torch.tensor([len(node) - 1 for node in nodes])
        for question in ends:
            places = torch.tensor([nodes[node] for node in _path(question)])
            together[row, places[:, None], places] = True
    seen = torch.nn.functional.pad(together.tril(), (cached, 0), value=True)
    return tokens, depths, torch.where(seen, 0.0, -torch.inf)[:, None]


def _path(question: Tokens) -> list[Tokens]:
    return [question[: count + 1] for count in range(len(question))]
