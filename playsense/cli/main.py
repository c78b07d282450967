"""Parsing the command line, running the command, and turning mistakes into short messages."""

import json
import logging
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Annotated, Any, Union

import tyro

from playsense.cli import doom, policy, reproduce, soccer
from playsense.cli.command import Command
from playsense.cli.demo import Demo
from playsense.cli.doctor import Doctor
from playsense.errors import OUR_PACKAGES
from playsense.extras import explain_missing

STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments == ["--version"]:
        print(f"playsense {metadata.version('playsense')}")
        return 0
    command = parse(arguments or ["--help"])
    if sys.stderr.isatty():  # A person is waiting, so say why a first run is slow.
        logging.getLogger("playsense_jit").setLevel(logging.INFO)
        logging.getLogger("playsense_jit").handlers = [logging.StreamHandler()]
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
    _print(json.dumps(report.data) if command.json else report.text)
    return report.status


def _print(text: str) -> None:
    """Print the result, even if the terminal cannot spell a name in it."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # As under `| head`. Python would flush again at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def parse(arguments: Sequence[str]) -> Command:
    """Return the command that these arguments ask for, or exit with the reason."""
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
    if isinstance(error, ModuleNotFoundError):
        return explain_missing(error, "This command")
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Ask for a smaller job, or free some."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    # Every exception class that our packages define is written to be read by a user.
    return str(error) if type(error).__module__.partition(".")[0] in OUR_PACKAGES else None
