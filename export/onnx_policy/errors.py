"""The errors that this package raises."""


class PolicyError(ValueError):
    """A policy file cannot be opened, or was given inputs or a device that it cannot use."""


class ExportError(PolicyError):
    """A module could not be turned into a policy that computes the same thing."""
