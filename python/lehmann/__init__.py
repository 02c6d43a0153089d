"""Seismic waves in the whole Earth. docs/python.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import InputError, InputWarning, Instability

if TYPE_CHECKING:
    from .grid import Grid
    from .inputs import Force, MomentTensor, Station, Window
    from .objective import Objective
    from .seismograms import Seismograms
    from .solver import Fit, Measurement, Points, Solver

__all__ = [
    "Fit",
    "Force",
    "Grid",
    "InputError",
    "InputWarning",
    "Instability",
    "Measurement",
    "MomentTensor",
    "Objective",
    "Points",
    "Seismograms",
    "Solver",
    "Station",
    "Window",
]


def __getattr__(name: str) -> object:
    """The extension module is loaded by the first name that needs it: `lehmann plot` works without one."""
    if name == "__version__":
        return import_module("._core", __name__).version
    for module in ("inputs", "seismograms", "grid", "solver", "objective") if name in __all__ else ():
        if found := getattr(import_module(f".{module}", __name__), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
