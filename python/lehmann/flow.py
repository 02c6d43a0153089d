"""Mantle flow and convection. Keys and units are those of CitcomS's input files; docs/flow.md is the manual."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .errors import InputError, InputWarning, Progress
from .inputs import PathLike, Setting
from .solver import BACKENDS

Value: TypeAlias = Setting | Iterable[float]
"""A switch, a number, a text, a path, or a list of numbers."""


class Step(NamedTuple):
    """A line of the history."""

    step: int
    time: float
    vrms: float
    mean_temperature: float
    nusselt_top: float
    nusselt_bottom: float
    iterations: int
    passes: int


class Fields(NamedTuple):
    """By surface node, and under each from the bottom up. Vectors have a last axis of x, y and z."""

    position: NDArray[np.float32]
    velocity: NDArray[np.float32]
    temperature: NDArray[np.float32]
    viscosity: NDArray[np.float32]
    pressure: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Harmonics:
    """A height in metres. `terms[l, m]` holds the factors of p_lm cos(m φ) and p_lm sin(m φ)."""

    terms: NDArray[np.float64]

    def __call__(self, latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
        """The values at places in degrees, whose arrays are broadcast together."""
        north, east = np.broadcast_arrays(np.radians(latitude), np.radians(longitude))
        size = len(self.terms)
        values = _core.flow.synthesize(size - 1, self.terms[np.tril_indices(size)], north, east)
        return np.asarray(values).reshape(north.shape)


class Heights(NamedTuple):
    geoid: Harmonics
    top: Harmonics
    """The dynamic topography of the surface."""
    bottom: Harmonics


class Mantle:
    """A shell that stays on its device, with the flow of its first temperature solved. It writes no files by itself.

    `file` is an input file, and the keys override or replace it. Bad input raises InputError, and a solve that does not
    converge RuntimeError.
    """

    def __init__(self, file: PathLike | None = None, *, backend: str = "auto", **keys: Value) -> None:
        self._busy = threading.Lock()
        self._run = _opened(file, backend, keys)
        self._run.start()

    def __repr__(self) -> str:
        return f"<Mantle of {self._run.description()}>"

    @property
    def history(self) -> list[Step]:
        """From step 0 to the present one."""
        with self._busy:
            return [Step(*row) for row in self._run.history()]

    def advance(self, steps: int = 1, progress: Progress = False) -> Step:
        """Convects for so many steps, and returns the last."""
        with self._busy:
            self._run.advance(steps, progress)
        return self.history[-1]

    def fields(self) -> Fields:
        with self._busy:
            return Fields(*self._run.fields())

    def start_from(self, temperature: ArrayLike) -> Step:
        """Finds the flow of this temperature, which is broadcast to the nodes of `fields`, as a new step 0."""
        shape = self.fields().temperature.shape
        values = np.asarray(temperature, dtype=np.float32)
        try:
            values = np.broadcast_to(values, shape)
        except ValueError:
            raise InputError(f"error: the temperature has the shape {values.shape}\n    allowed: {shape}") from None
        if not np.isfinite(values).all():
            raise InputError("error: the temperature is not finite everywhere")
        with self._busy:
            self._run.restart(values)
        return self.history[-1]

    def heights(self, degree: int = 20) -> Heights:
        """The geoid and the dynamic topography of the whole shell, up to this degree."""
        if not 0 <= degree <= 512:
            raise InputError(f"error: degree = {degree} is out of range\n    allowed: 0 to 512")
        terms = np.zeros((3, degree + 1, degree + 1, 2))
        with self._busy:
            for square, listed in zip(terms, self._run.geoid(degree), strict=True):
                square[np.tril_indices(degree + 1)] = listed
        return Heights(*map(Harmonics, terms))

    def write_model(self, path: PathLike) -> None:
        """Writes the temperature's anomalies as those of vs. The wave solver reads it as DATA/PPM/model.txt."""
        with self._busy:
            self._run.write_model(os.fsencode(path))


def run(
    file: PathLike | None = None, *, backend: str = "auto", progress: Progress = False, **keys: Value
) -> list[Step]:
    """Does what `lehmann flow` does, files and all, and returns the history."""
    opened = _opened(file, backend, keys)
    opened.run(progress)
    return [Step(*row) for row in opened.history()]


def _opened(file: PathLike | None, backend: str, keys: Mapping[str, Value]) -> Any:
    if backend not in BACKENDS:
        raise InputError(f'error: backend = "{backend}" is unknown\n    allowed: {", ".join(BACKENDS)}')
    overrides = [os.fsencode(f"{key}={_spelled(value)}") for key, value in keys.items()]
    opened = _core.flow.Run(os.fsencode(file or ""), backend, overrides)
    for warning in opened.warnings():
        warnings.warn(warning, InputWarning, stacklevel=3)
    return opened


def _spelled(value: Value) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)
