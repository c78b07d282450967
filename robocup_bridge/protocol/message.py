"""The base of every message, in either direction."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache, partial
from typing import Any, ClassVar, Literal, Self, cast, get_args, get_origin

from robocup_bridge.protocol.sexpr import Node, Text, group, integer, number, word

LATEST_VERSION = 19
UNSTATED_VERSION = 3  # What the server assumes of a client whose `init` names none.
SHORT_NAMES_VERSION = 6  # From here on `(ball)` is `(b)`.
QUOTES_VERSION = 7  # From here on team names and speech are quoted.


class Message:
    """Something that a player or the server says. Each kind is a dataclass.

    A message whose fields are its arguments, in order, needs only a `head`. Others override
    `read` and `write`, which raise ValueError for what does not fit.
    """

    head: ClassVar[str]

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        """The message that has these nodes after its head."""
        readers = _readers(cast(Any, cls))
        if len(arguments) > len(readers):
            raise ValueError("it has too many arguments")
        return cls(*(read(node) for read, node in zip(readers, arguments, strict=False)))

    def write(self, version: int) -> Text:
        """The message as text, at a protocol version."""
        return group(self.head, *vars(self).values())


def one_of(literal: Any, node: Node) -> Any:
    """A node that has to be one of the values of a `Literal` type."""
    if node not in get_args(literal):
        raise ValueError(f"{node!r:.40} is not one of {', '.join(get_args(literal))}")
    return node


@cache
def _readers(kind: Any) -> list[Callable[[Node], Any]]:
    return [_reader(field.type) for field in fields(kind)]


def _reader(annotation: Any) -> Callable[[Node], Any]:
    if get_origin(annotation) is Literal:
        return partial(one_of, annotation)
    if optional := get_args(annotation):
        return _reader(optional[0])
    readers: dict[type, Callable[[Node], Any]] = {float: number, int: integer, str: word}
    return readers[annotation]
