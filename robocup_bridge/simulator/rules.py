"""The league's constants, named as in `server_param`, and the rules that a match may set.

Lengths are in metres, angles in degrees and times in cycles.
"""

from dataclasses import dataclass

from robocup_bridge.errors import MatchError

BALL_SIZE, BALL_DECAY, BALL_RAND = 0.085, 0.94, 0.05
BALL_SPEED_MAX, BALL_ACCEL_MAX = 3.0, 2.7
PLAYER_SIZE, PLAYER_RAND = 0.3, 0.1
PLAYER_SPEED_MAX, PLAYER_SPEED_MAX_MIN, PLAYER_ACCEL_MAX = 1.05, 0.75, 1.0

MAXPOWER, MAXMOMENT, MAXNECKANG, MAX_CATCH_ANGLE = 100.0, 180.0, 90.0, 90.0
SIDE_DASH_RATE, BACK_DASH_RATE = 0.4, 0.7
KICK_POWER_RATE = 0.027
CATCHABLE_AREA_L, CATCHABLE_AREA_W, CATCH_BAN_CYCLE, GOALIE_MAX_MOVES = 1.2, 1.0, 5, 2
TACKLE_DIST, TACKLE_WIDTH, TACKLE_EXPONENT, TACKLE_CYCLES = 2.0, 1.25, 6, 10

STAMINA_MAX, STAMINA_CAPACITY = 8000.0, 130600.0
RECOVER_DEC_THR, RECOVER_DEC, RECOVER_MIN = 0.3, 0.002, 0.5
EFFORT_DEC_THR, EFFORT_DEC, EFFORT_INC_THR, EFFORT_INC = 0.3, 0.005, 0.6, 0.01

VISIBLE_DISTANCE, QUANTIZE_STEP, QUANTIZE_STEP_L = 3.0, 0.1, 0.01

DROP_BALL_TIME, BALL_STUCK_AREA, CKICK_MARGIN = 100, 3.0, 1.0

MOST_CYCLES = 10**6


@dataclass(frozen=True)
class Rules:
    """
    Attributes:
        half_cycles: The length of a half. The league's is 3,000 cycles, or five minutes.
        kick_off_wait: Cycles in which players can take their places before each half.
        noise: Whether movements, turns and kicks are disturbed, as they are on the server.
        heterogeneous: Whether each player gets a type of its own at the kick-off.
    """

    half_cycles: int = 3000
    kick_off_wait: int = 10
    noise: bool = True
    heterogeneous: bool = True

    def __post_init__(self) -> None:
        for name in ("half_cycles", "kick_off_wait"):
            if not 1 <= (cycles := getattr(self, name)) <= MOST_CYCLES:
                raise MatchError(f"{name} must be from 1 to {MOST_CYCLES:,}, not {cycles}.")


USUAL_RULES = Rules()
