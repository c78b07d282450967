"""`playsense reproduce`"""

from playsense.cli.reproduce.hearing import Hearing
from playsense.cli.reproduce.observation import Observation

COMMANDS = {"hearing": Hearing, "observation": Observation}
