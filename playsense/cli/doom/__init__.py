"""`playsense doom ...`"""

from playsense.cli.doom.eval import Eval
from playsense.cli.doom.listen import Listen
from playsense.cli.doom.play import Play
from playsense.cli.doom.record import Record
from playsense.cli.doom.train import Train

COMMANDS = {"play": Play, "record": Record, "listen": Listen, "train": Train, "eval": Eval}
