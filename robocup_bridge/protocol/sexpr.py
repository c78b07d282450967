"""The protocol's S-expressions: text to nested lists of atoms, and values to text."""

import math
import re
from typing import Any, TypeAlias

MAX_DEPTH = 32  # A player's messages nest 4 deep.

Node: TypeAlias = Any
"""An atom as a string, quotes included, or a list of nodes."""

_TOKEN = re.compile(r'"[^"]*"|[()"]|[^\s()"]+', re.ASCII)
_EXPRESSION = re.compile(
    rb"""\( [^()"]*+ \)  # The usual case is the quickest.
    | \( (?: [^()"]++ | "[^"]*+" | \( [^()]*+ \) )*+ \)?  # Taking an open one keeps it linear.
    | [^(\s]++""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_INTEGER = re.compile(r"[-+]?[0-9]{1,9}")
_WORD = re.compile(r"[!#-'*-~]+")  # Printable ASCII but for space, quote and parentheses.


def read(text: str) -> list[Node]:
    """The expressions in `text`.

    >>> read('(say "a (b)")(turn 5)')
    [['say', '"a (b)"'], ['turn', '5']]
    """
    current: list[Node] = []
    enclosing: list[list[Node]] = []
    for token in _TOKEN.findall(text):
        if token == "(":
            if len(enclosing) == MAX_DEPTH:
                raise ValueError(f"it nests more than {MAX_DEPTH} deep")
            enclosing.append(current)
            current = []
        elif token == ")":
            if not enclosing:
                raise ValueError("it closes a parenthesis that is not open")
            enclosing[-1].append(current)
            current = enclosing.pop()
        elif token == '"':
            raise ValueError("a quote is not closed")
        else:
            current.append(token)
    if enclosing:
        raise ValueError("a parenthesis is not closed")
    return current


def split(text: bytes) -> list[bytes]:
    """Expressions that nest at most two deep, unread and unchecked, so that each can be looked up.

    >>> split(b'(say "a (b")(arm (count 2)) x')
    [b'(say "a (b")', b'(arm (count 2))', b'x']
    """
    return _EXPRESSION.findall(text)


def spell(nodes: list[Node]) -> str:
    """The text that `read` turns into these nodes."""
    return " ".join(node if isinstance(node, str) else f"({spell(node)})" for node in nodes)


def number(node: Node) -> float:
    """The finite number that a node spells. Unlike `float`, this takes what the server takes."""
    if isinstance(node, str) and _NUMBER.fullmatch(node) and math.isfinite(value := float(node)):
        return value
    raise ValueError(f"{node!r:.40} is not a finite number")


def integer(node: Node) -> int:
    """The whole number that a node spells. Nine digits fit any array that it may be put in."""
    if isinstance(node, str) and _INTEGER.fullmatch(node):
        return int(node)
    raise ValueError(f"{node!r:.40} is not a whole number of at most nine digits")


def word(node: Node) -> str:
    """A node that has to be one bare word."""
    if isinstance(node, str) and _WORD.fullmatch(node):
        return node
    raise ValueError(f"{node!r:.40} is not a single word")


def tagged(tag: str, node: Node) -> list[Node]:
    """What follows the tag in a node of the form `(tag ...)`."""
    if not isinstance(node, list) or node[:1] != [tag]:
        raise ValueError(f"expected ({tag} ...)")
    return node[1:]


class Text(str):
    """Finished protocol text. `group` takes any other string for a word, and checks it."""


def group(*items: str | float | None) -> Text:
    """Write items in parentheses, leaving out any that is None.

    >>> group("dash", 100.0, None)
    '(dash 100)'
    """
    return Text(f"({' '.join(_atom(item) for item in items if item is not None)})")


def _atom(item: str | float) -> str:
    if isinstance(item, str):
        return item if isinstance(item, Text) else word(item)
    if not math.isfinite(item):
        raise ValueError(f"{item} is not a finite number")
    return repr(float(item)).removesuffix(".0")
