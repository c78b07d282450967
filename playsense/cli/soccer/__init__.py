"""`playsense soccer`: record, learn, judge and field players, with or without a server."""

from playsense.cli.soccer.eval import Eval
from playsense.cli.soccer.match import Match
from playsense.cli.soccer.play import Play
from playsense.cli.soccer.record import Record
from playsense.cli.soccer.replay import Replay
from playsense.cli.soccer.serve import Serve
from playsense.cli.soccer.train import Train

COMMANDS = {
    "record": Record,
    "train": Train,
    "eval": Eval,
    "match": Match,
    "serve": Serve,
    "play": Play,
    "replay": Replay,
}
