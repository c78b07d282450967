"""Parsing the command line, running the command, and turning mistakes into short messages."""

import json
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Union

import tyro

from playsense.cli import doom, policy, reproduce, soccer
from playsense.cli.command import Command
from playsense.cli.demo import Demo
from playsense.cli.doctor import EXTRAS, Doctor, how_to_get
from playsense.errors import OUR_PACKAGES

STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    command = _parse(arguments)
    # Unwinding, as on Ctrl-C, is what closes the engines and says goodbye to the server.
    for number in STOP_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands.
            signal.signal(number, signal.default_int_handler)
    try:
        report = command.run()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        print(message, file=sys.stderr)
        return 2
    print(json.dumps(report.data) if command.json else report.text)
    return report.status


def _parse(arguments: Sequence[str] | None) -> Command:
    command: Command = tyro.cli(
        _subcommand("demo", Demo)
        | _subcommand("doctor", Doctor)
        | _subcommand("doom", _one_of(doom.COMMANDS), "Train and test agents that hear in ViZDoom.")
        | _subcommand("soccer", _one_of(soccer.COMMANDS), "Learn RoboCup players, and field them.")
        | _subcommand("policy", _one_of(policy.COMMANDS), "Export, inspect and time policy files.")
        | _subcommand("reproduce", _one_of(reproduce.COMMANDS), "Repeat a paper's experiments."),
        prog="playsense",
        description="Senses for game agents: hearing in ViZDoom, sight in RoboCup 2D.",
        args=arguments,
        config=(tyro.conf.FlagCreatePairsOff, tyro.conf.OmitArgPrefixes),
    )
    return command


def _one_of(commands: Mapping[str, type]) -> Any:
    return Union[tuple(map(_subcommand, commands, commands.values()))]  # noqa: UP007


def _subcommand(name: str, choice: Any, description: str | None = None) -> Any:
    return Annotated[choice, tyro.conf.subcommand(name, description=description)]


def _explain(error: Exception) -> str | None:
    """Return the message for a user's mistake, or None for a bug, which keeps its traceback."""
    if isinstance(error, ModuleNotFoundError) and (extra := EXTRAS.get(error.name or "")):
        return f"This command needs {error.name}, from the `{extra}` extra.\n{how_to_get(extra)}"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    # Every exception class that our packages define is written to be read by a user.
    return str(error) if type(error).__module__.partition(".")[0] in OUR_PACKAGES else None
