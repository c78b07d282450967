"""The error that the application raises."""

OUR_PACKAGES = {"playsense", "hearing_plugin", "robocup_bridge", "onnx_policy"}


class UsageError(ValueError):
    """A request cannot be carried out as given. The message says why, and what to do."""
