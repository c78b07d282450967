"""`playsense reproduce`"""

from playsense.cli.reproduce.hearing import Hearing

COMMANDS = {"hearing": Hearing}
