"""What Lehmann raises, with the same text as the command line prints."""

from collections.abc import Callable

Progress = bool | Callable[[str, int, int], object]
"""Whether to show a bar on standard error, or a function that is told the stage, the steps done and their total."""


class InputError(ValueError):
    """Input that has to be mended. The text lists every fault, and what is allowed."""


class InputWarning(UserWarning):
    """Input that can be used, but may not be what was meant."""


class Instability(RuntimeError):
    """The wavefield has grown beyond anything that its sources could cause."""
