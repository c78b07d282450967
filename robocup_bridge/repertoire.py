"""The commands that a policy can give, as they were found among an expert's.

A command's numbers are parameters. Its words, such as a view's width, make separate forms of it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from robocup_bridge.game.play_modes import Mode, allows_moves
from robocup_bridge.protocol.commands import BodyCommand, Catch, Command, Move, SideCommand
from robocup_bridge.simulator.rules import GOALIE_MAX_MOVES

BODY_SLOT = "body"
NONE = "none"
SLOTS: dict[type[Command], str] = {
    **dict.fromkeys(get_args(BodyCommand), BODY_SLOT),
    **{kind: kind.head for kind in get_args(SideCommand)},
}
"""A player sends one command a cycle in each slot, or none."""

_KINDS = {kind.head: kind for kind in SLOTS}
_DECIMALS = 2

Commands: TypeAlias = Mapping[str, Command]
"""What a player sent in one cycle, by slot: its body command, and each other under its name."""


class Form(NamedTuple):
    name: str  # The command's, or "none".
    words: tuple[tuple[str, str], ...] = ()
    parameters: tuple[str, ...] = ()

    @classmethod
    def of(cls, command: Command | None) -> Self:
        """
        >>> from robocup_bridge.protocol.commands import Tackle
        >>> Form.of(Tackle(30, "on"))
        Form(name='tackle', words=(('foul', 'on'),), parameters=('direction',))
        """
        if command is None:
            return cls(NONE)
        words = tuple((name, word) for name, word in vars(command).items() if type(word) is str)
        return cls(command.head, words, tuple(parameters_of(command)))

    @classmethod
    def read(cls, entry: Mapping[str, Any]) -> Self:
        """From a policy's metadata. Raises if it would not make a sound command."""
        form = cls(entry["name"], tuple(dict(entry.get("words", ())).items()), entry["parameters"])
        if command := form.command([0.0] * len(form.parameters)):
            arguments = [str(value) for value in vars(command).values() if value is not None]
            if type(command).read([*arguments]) != command:
                raise ValueError(f"{command!r} is not a command")
        return form

    def __str__(self) -> str:
        return " ".join([self.name, *map(str.upper, self.parameters), *dict(self.words).values()])

    def entry(self) -> dict[str, Any]:
        """For a policy's metadata."""
        words = {"words": dict(self.words)} if self.words else {}
        return {"name": self.name, "parameters": list(self.parameters), **words}

    def command(self, values: Sequence[float]) -> Command | None:
        """The command with these parameters, rounded as they are sent. Spare ones are ignored."""
        if self.name == NONE:
            return None
        rounded = (round(value, _DECIMALS) + 0.0 for value in values)  # No -0.
        given = dict(zip(self.parameters, rounded, strict=False))
        command: Command = _KINDS[self.name](**given, **dict(self.words))
        return command


Repertoire: TypeAlias = Mapping[str, Sequence[Form]]
"""The forms among which a policy chooses in each slot, in the order of its outputs."""


def discover(cycles: Iterable[Commands], slots: Iterable[str]) -> Repertoire:
    """Each form that occurs, with all the parameters that it is ever given."""
    found: dict[str, set[Form]] = {slot: set() for slot in slots}
    for commands in cycles:
        for slot, forms in found.items():
            forms.add(Form.of(commands.get(slot)))
    # The longest list of parameters sorts last, and so stays.
    return {
        slot: list({form[:2]: form for form in sorted(forms)}.values())
        for slot, forms in found.items()
    }


def forbidden(goalie: bool, mind: np.void | None) -> list[str]:
    """The commands that the rules do not allow a player now. `mind` is its recollection."""
    may_move = False
    if mind is not None:
        holds_ball = goalie and mind["mode"] == Mode.FREE_KICK and mind["mode_is_ours"]
        may_move = allows_moves(mind["mode"]) or (holds_ball and mind["moves"] < GOALIE_MAX_MOVES)
    return [Move.head] * (not may_move) + [Catch.head] * (not goalie)


def output_prefix(slot: str) -> str:
    """What the names of a slot's two outputs begin with."""
    return "" if slot == BODY_SLOT else f"{slot}_"


def parameters_of(command: Command | None) -> dict[str, float]:
    """The numbers that a command was given, by name."""
    fields = vars(command).items() if command else ()
    return {name: value for name, value in fields if value is not None and type(value) is not str}
