"""Datagrams to messages and back, in both directions of the conversation."""

import re
import zlib

from robocup_bridge.errors import ProtocolError
from robocup_bridge.protocol import body, commands, fullstate, replies, sexpr
from robocup_bridge.protocol.message import LATEST_VERSION, Message
from robocup_bridge.protocol.see import See

MAX_DATAGRAM_BYTES = 65_536  # More than UDP carries, also once inflated. The server stops at 8,192.
MAX_EXPRESSIONS = 64  # In one datagram. A league player sends up to eight commands at once.

_ZLIB_HEADER = b"x"
_COACHES_FORMS = re.compile(  # They share a head with a player's message, but not its arguments.
    r"\((init( [lr])? ok\)|(init|move|say) \(|clang \(ver \(|change_player_type [A-Za-z])"
)


def _kinds_by_head() -> dict[str, list[type[Message]]]:
    kinds: dict[str, list[type[Message]]] = {}
    for module in (replies, fullstate, commands):
        for kind in vars(module).values():
            if isinstance(kind, type) and issubclass(kind, Message) and hasattr(kind, "head"):
                kinds.setdefault(kind.head, []).append(kind)
    return kinds


_KINDS = _kinds_by_head()


def parse(datagram: bytes) -> Message:
    """The message in a datagram from the server or from a player, compressed or not.

    A well-formed message that has no type is `Unknown`. Anything else raises `ProtocolError`.

    >>> parse(b"(init l 7 before_kick_off)\\0")
    Joined(side='l', number=7, play_mode='before_kick_off')
    >>> parse(b"(see 12 ((b) 4.5 -30))\\0").objects[["distance", "direction"]].tolist()
    [(4.5, -30.0)]
    """
    data = unwrap(datagram)
    try:
        if data.startswith(b"(see "):
            return See.from_bytes(data)
        if data.startswith(b"(sense_body "):
            return body.SenseBody.from_bytes(data)
        return _read(data.decode("latin-1"))
    except ValueError as error:
        raise _malformed(data, error) from None


def parse_request(datagram: bytes) -> Message | None:
    """As a server reads a client: nothing is inflated, and None is what is malformed."""
    try:
        return _read(datagram.partition(b"\0")[0].strip().decode("latin-1"))
    except ValueError:
        return None


def encode(message: Message, version: int = LATEST_VERSION) -> bytes:
    """The datagram for a message. Only `see` and `hear` are spelt differently by `version`.

    >>> encode(commands.Turn(-12))
    b'(turn -12)\\x00'
    """
    try:
        return message.write(version).encode("latin-1") + b"\0"
    except (ValueError, TypeError, OverflowError) as error:
        raise ProtocolError(f"Cannot send {message!r:.80}: {error}.") from None


def unwrap(datagram: bytes) -> bytes:
    """A datagram's text: inflated, and without its closing NUL."""
    data = bytes(datagram)
    if data.startswith(_ZLIB_HEADER):  # Each datagram is a zlib stream of its own, left unfinished.
        try:
            data = zlib.decompressobj().decompress(data, MAX_DATAGRAM_BYTES + 1)
        except zlib.error as error:
            raise _malformed(data, error) from None
    if max(len(data), len(datagram)) > MAX_DATAGRAM_BYTES:
        raise _malformed(data, f"it is longer than {MAX_DATAGRAM_BYTES:,} bytes")
    return data.partition(b"\0")[0].strip()


def _malformed(data: bytes, reason: object) -> ProtocolError:
    return ProtocolError(f"Malformed datagram {data[:60]!r}: {reason}.")


def _read(text: str) -> Message:
    if text.startswith("(hear "):
        return replies.Hear.from_text(text) or replies.Unknown(text)
    expressions = sexpr.read(text)
    if _COACHES_FORMS.match(text):
        return replies.Unknown(text)
    if not expressions:
        raise ValueError("it is empty")
    if len(expressions) > MAX_EXPRESSIONS:
        raise ValueError(f"it holds more than {MAX_EXPRESSIONS} expressions")
    messages = tuple(map(_read_expression, expressions))
    return messages[0] if len(messages) == 1 else commands.Batch(messages)


def _read_expression(expression: sexpr.Node) -> Message:
    if not isinstance(expression, list) or not expression:
        raise ValueError("expected (NAME ...)")
    head = sexpr.word(expression[0])
    if head not in _KINDS and head != See.head:
        return replies.Unknown(sexpr.spell([expression]))
    for kind in _KINDS.get(head, ()):  # A command and its answer can share a head.
        try:
            return kind.read(expression[1:])
        except (ValueError, TypeError, LookupError):
            continue
    raise ValueError(f"its arguments do not fit {head!r}")
