"""The errors that this package raises."""


class HearingError(ValueError):
    """A sound, a setting or a game cannot be used as given. The message says what to do."""


class HiddenPositionsError(HearingError):
    """The game runs with `+viz_nocheat`, so only the engine's own audio can be had."""


def switched_off(what: str) -> HearingError:
    """Return the error for a setting of ours that a game lost before it started."""
    return HearingError(
        f"The game's {what} was switched off, or changed, after hearing was added.\n"
        "Add hearing after the game's config and arguments, just before game.init()."
    )
