"""How a policy meets the game: what it senses, what it presses and how often. Its file holds it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import numpy as np
import vizdoom

from hearing_plugin.checks import check_range
from hearing_plugin.hearing import Hearing
from hearing_plugin.live import screen
from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.hearing_setup import HearingSetup
from hearing_plugin.live.scenario import Scenario
from onnx_policy import Policy, PolicyError, TensorSpec

GAME = "doom"
BUFFERS = ("depth", "labels", "automap")
MAX_FRAME_SKIP = 350
MAX_FRAME_STACK = 64


@dataclass(frozen=True, kw_only=True)
class GameSetup:
    """Everything that an agent needs of a game. Names are those of ViZDoom's own enums.

    >>> setup = GameSetup(buttons=["ATTACK"], game_variables=["HEALTH"], frame_stack=4)
    >>> print(setup.inputs()["screen"])
    uint8 (batch, 4, 120, 160, 3)
    """

    buttons: list[str]
    button_limits: dict[str, float] = field(default_factory=dict)  # Of delta buttons.
    frame_skip: int = 4
    frame_stack: int = 1
    resolution: str = "RES_160X120"
    screen_format: str = "RGB24"
    render: list[str] | None = None  # What is drawn. None leaves that to the game.
    buffers: list[str] = field(default_factory=list)
    automap_mode: str = "NORMAL"
    game_variables: list[str] = field(default_factory=list)
    hearing: HearingSetup | None = None
    scenario: Scenario | None = None  # Where it plays, unless it is told otherwise.

    def __post_init__(self) -> None:
        drawn = [] if self.render is None else self.render
        for listed in (self.buttons, drawn, self.buffers, self.game_variables):
            if not isinstance(listed, list | tuple):
                raise TypeError(f"{listed!r} is not a list of names")
        known: list[tuple[str, Iterable[str], Iterable[str]]] = [
            ("button", [*self.buttons, *self.button_limits], vizdoom.Button.__members__),
            ("resolution", [self.resolution], vizdoom.ScreenResolution.__members__),
            ("screen format", [self.screen_format], vizdoom.ScreenFormat.__members__),
            ("thing to render", drawn, screen.RENDER_FLAGS),
            ("buffer", self.buffers, BUFFERS),
            ("automap mode", [self.automap_mode], vizdoom.AutomapMode.__members__),
            ("game variable", self.game_variables, vizdoom.GameVariable.__members__),
        ]
        for what, names, choices in known:
            if unknown := set(names).difference(choices):
                raise MatchError(f"ViZDoom has no {what} called {unknown.pop()!r}.")
        if not 0 < len(self.buttons) == len(set(self.buttons)):
            raise MatchError(f"Give at least one button, and each once, not {self.buttons}.")
        check_range("frame_skip", self.frame_skip, 1, MAX_FRAME_SKIP, MatchError)
        check_range("frame_stack", self.frame_stack, 1, MAX_FRAME_STACK, MatchError)
        for name, limit in self.button_limits.items():
            check_range(f"The limit of {name}", limit, -1e6, 1e6, MatchError)

    @classmethod
    def of(cls, game: vizdoom.DoomGame, frame_skip: int, hearing: Hearing | None = None) -> Self:
        """Describe a running game, with the `Hearing` that listens to it if there is one."""
        if not game.is_running():
            raise MatchError("Only a running game can be described. Call init() or reset() first.")
        buttons = game.get_available_buttons()
        deltas = filter(vizdoom.is_delta_button, buttons)
        limits = {button.name: game.get_button_max_value(button) for button in deltas}
        return cls(
            buttons=[button.name for button in buttons],
            button_limits={name: limit for name, limit in limits.items() if limit},
            frame_skip=frame_skip,
            resolution=f"RES_{game.get_screen_width()}X{game.get_screen_height()}",
            screen_format=game.get_screen_format().name,
            render=screen.rendered_by(game),
            buffers=[name for name in BUFFERS if getattr(game, f"is_{name}_buffer_enabled")()],
            automap_mode=screen.automap_mode(game),
            game_variables=[variable.name for variable in game.get_available_game_variables()],
            hearing=HearingSetup.of(game, frame_skip, hearing),
            scenario=Scenario.of(game),
        )

    @classmethod
    def parse(cls, metadata: Mapping[str, Any]) -> Self:
        """Undo `metadata`. Other keys are ignored."""
        given = {key.name: metadata[key.name] for key in fields(cls) if key.name in metadata}
        if "buttons" not in given:
            raise MatchError('It names no "buttons".')
        try:
            if given.get("hearing") is not None:
                tics = given.get("frame_skip", cls.frame_skip)
                given["hearing"] = HearingSetup(**{"tics": tics, **given["hearing"]})
            if given.get("scenario") is not None:
                given["scenario"] = Scenario(**given["scenario"])
            return cls(**given)
        except (TypeError, AttributeError) as error:
            raise MatchError(f"A value has the wrong form: {error}.") from error

    @classmethod
    def read(cls, policy: Policy) -> Self:
        """Return what a policy's file says. Its "screen" input stands in for a missing format."""
        policy.require_game(GAME)
        seen = policy.inputs.get("screen")
        try:
            return cls.parse({**(screen.guess(seen.shape) if seen else {}), **policy.metadata})
        except MatchError as error:
            raise PolicyError(
                f"{policy.path} does not say how it is played. {error}\n"
                "Export it with metadata=GameSetup(...).metadata(), or by playsense.export_agent."
            ) from error

    def metadata(self) -> dict[str, Any]:
        """Return the metadata for `onnx_policy.exporter.export`."""
        return {"game": GAME, **asdict(self)}

    @property
    def deltas(self) -> list[bool]:
        """For each button, whether it takes an amount. The others are down or up."""
        return [vizdoom.is_delta_button(getattr(vizdoom.Button, name)) for name in self.buttons]

    def inputs(self) -> dict[str, TensorSpec]:
        """Return what an observation holds, as in ViZDoom's Gymnasium environments."""
        colour = screen.shape(self.resolution, self.screen_format)
        plain = screen.shape(self.resolution, "GRAY8")
        parts: dict[str, tuple[tuple[int, ...], type]] = {"screen": (colour, np.uint8)}
        parts |= {name: (colour if name == "automap" else plain, np.uint8) for name in self.buffers}
        if self.hearing:
            parts["audio"] = (self.hearing.samples, 2), np.int16
        if self.game_variables:
            parts["gamevariables"] = (len(self.game_variables),), np.float32
        parts["last_action"] = (len(self.buttons),), np.float32
        stack = (self.frame_stack,) if self.frame_stack > 1 else ()
        return {
            name: TensorSpec((*stack, *shape), np.dtype(kind))
            for name, (shape, kind) in parts.items()
        }

    def apply(self, game: vizdoom.DoomGame) -> None:
        """Set up a game that has not started. Its hearing is made by `Ears`."""
        game.set_available_buttons([getattr(vizdoom.Button, name) for name in self.buttons])
        for button in game.get_available_buttons():
            game.set_button_max_value(button, self.button_limits.get(button.name, 0))
        game.set_screen_resolution(getattr(vizdoom.ScreenResolution, self.resolution))
        game.set_screen_format(getattr(vizdoom.ScreenFormat, self.screen_format))
        game.set_automap_mode(getattr(vizdoom.AutomapMode, self.automap_mode))
        if self.render is not None:
            screen.render_only(game, self.render)
        for name in self.buffers:
            getattr(game, f"set_{name}_buffer_enabled")(True)

    def check(self, game: vizdoom.DoomGame) -> None:
        """Refuse a running game that is set up otherwise, by the names of what differs."""
        found = self.of(game, self.frame_skip)
        names = ["buttons", "button_limits", "resolution", "screen_format"]
        names += ["automap_mode"] * ("automap" in self.buffers)
        differences = [
            f"for {name} it needs {getattr(self, name)}, and the game has {getattr(found, name)}"
            for name in names
            if getattr(self, name) != getattr(found, name)
        ]
        if self.render is not None and set(self.render) != set(found.render or ()):
            differences.append(f"it needs {self.render} rendered, and the game has {found.render}")
        lacking = [name for name in self.buffers if name not in found.buffers]
        differences += [f"it needs the {name} buffer, which is off" for name in lacking]
        if differences:
            raise MatchError(
                f"The agent does not fit this game: {'; '.join(differences)}.\n"
                "Give play() the game before init(), and it will set the game up."
            )
