"""Give each post the earlier turns of its conversation, so that it can be scored on its own."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .cells import cell_text
from .options import CONVERSATION

MOST_TURNS = 8
"""How many earlier turns a post gets."""


@dataclass(frozen=True, eq=False)
class Turn:
    """A post's place in a conversation.

    Attributes:
        conversation: The conversation's name.
        earlier: The last eight posts before it, oldest first. Each has its cells by column.
    """

    conversation: str
    earlier: tuple[Mapping[str, Any], ...] = ()


class Conversations:
    """Follows posts in their order. It is given all names first, to forget what has ended."""

    def __init__(self, names: Iterable[Any]) -> None:
        self.left = Counter(map(_name, names))
        self.latest: dict[str, tuple[Mapping[str, Any], ...]] = {}

    def turns(self, inputs: Mapping[str, Sequence[Any]]) -> list[Turn | None]:
        """For the next posts' cells by column. A post with a blank name is in no conversation."""
        turns: list[Turn | None] = []
        for cells in zip(*inputs.values(), strict=True):
            post = dict(zip(inputs, cells, strict=True))
            if isinstance(cell := post.pop(CONVERSATION), Turn) or not (name := _name(cell)):
                turns.append(cell if isinstance(cell, Turn) else None)
                continue
            turns.append(Turn(name, earlier := self.latest.pop(name, ())))
            self.left[name] -= 1
            if self.left[name] > 0:
                self.latest[name] = (*earlier, post)[-MOST_TURNS:]
        return turns


def with_turns(inputs: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    """The same cells by column, with a `Turn` in place of each name in "conversation"."""
    if CONVERSATION not in inputs:
        return dict(inputs)
    return {**inputs, CONVERSATION: Conversations(inputs[CONVERSATION]).turns(inputs)}


def _name(cell: Any) -> str:
    return "" if isinstance(cell, Turn) else cell_text(cell).strip()
