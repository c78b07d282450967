"""Recording a scripted expert in the simulator."""

from pathlib import Path

from tqdm import tqdm

from playsense.soccer.settings import MatchSettings
from robocup_bridge import Rules, Simulator, play_matches
from robocup_bridge.experts import expert
from robocup_bridge.player import AnyPolicy
from robocup_bridge.recording.simulated import recording
from robocup_bridge.simulator.simulator import MAX_MATCHES


def files_for(folder: Path, settings: MatchSettings) -> list[Path]:
    Simulator.check(settings.matches, settings.players, settings.seed)
    return [folder / f"match{number}.jsonl.gz" for number in range(1, settings.matches + 1)]


def record_expert(
    name: str, opponent: AnyPolicy | None, folder: Path, settings: MatchSettings
) -> int:
    """Write a file for each match, and return how many decisions they hold.

    The expert changes sides after each match. With no opponent it plays, and is recorded, on both.
    """
    files = tqdm(files_for(folder, settings), "recording", unit="match", leave=False, disable=None)
    return sum(
        record_match(name, opponent, file, settings, number) for number, file in enumerate(files, 1)
    )


def record_match(
    name: str, opponent: AnyPolicy | None, file: Path, settings: MatchSettings, number: int
) -> int:
    """Record one of a seed's matches. Number 0 is kept for training, so that no test meets it."""
    seed = settings.seed * (MAX_MATCHES + 1) + number
    sides = (0, 1) if opponent is None else (1 - number % 2,)
    teams = {side: expert(name, settings.players, 2 * seed + side) for side in sides}
    left, right = (teams.get(side) or opponent or name for side in (0, 1))
    rules = Rules(settings.half_cycles)
    with recording(file, {side: team.habits for side, team in teams.items()}) as on_step:
        play_matches(left, right, settings.players, 1, seed, rules, on_step=on_step)
    return sum(team.decisions for team in teams.values())
