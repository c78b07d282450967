"""The soccer half of `playsense demo`."""

from pathlib import Path

from playsense.policies import shipped
from playsense.soccer.replay import replay
from robocup_bridge import SoccerPolicy

RECORDING = Path(__file__).with_name("demo.jsonl.gz")
"""A Java Krislet on rcssserver, in a match that the shipped policy did not learn from."""


def run(video: Path) -> dict[str, float]:
    """Film the shipped `krislet` over the bundled recording, and say how often the two agree."""
    replayed = replay(SoccerPolicy(shipped("krislet")), RECORDING, video)
    return {"decisions": replayed.decisions, "agreement": replayed.agreement}
