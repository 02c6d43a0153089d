"""The misfit of many events and its gradient, as one function of a vector."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .grid import Doubles, Grid, Interpolation
from .inputs import Setting
from .solver import Solver, parameter_names

FIRST_STEP = 0.002


class Objective:
    """A function x -> (misfit, gradient), as `scipy.optimize.minimize(objective, x, jac=True)` takes it.

    Each of `events` has the first arguments of `Solver.gradient`: (event, stations, observed), and perhaps windows.

    The model is the solver's present one times exp(unit * smoothed(x)). x has a value for each of the `parameters` at
    each node of the `grid`, or without one at each of the solver's points. The gradient is the derivative of just this
    function.

    Two scales make an optimiser's defaults fit. The misfit is divided by the first that is computed. And by default a
    step of length 1 in x changes the model by 0.2%, as a root mean square before smoothing.

    Under MPI every rank gives all events, and gets the same result. The solver's groups share them out.
    """

    def __init__(
        self,
        solver: Solver,
        events: Iterable[Sequence[Any]],
        grid: Grid | None = None,
        *,
        parameters: Sequence[str] = ("vs",),
        unit: float | None = None,
        **settings: Setting,
    ) -> None:
        self.solver, self.grid = solver, grid
        self.parameters = parameter_names(parameters)
        self.misfits: list[float] = []
        """Of each call so far, in the misfit's own unit."""
        self._settings, self._start = settings, dict(solver.perturbation)
        events = list(events)
        if not events:
            raise InputError("error: there are no events\n    allowed: one or more of (event, stations, observed)")
        if grid is None and any(self._from_all_ranks(solver.ranks > 1)):
            raise InputError("error: the points are split among ranks\n    allowed: a grid, which all ranks have whole")
        groups = sorted(set(self._from_all_ranks(solver.group)))
        own = events[groups.index(solver.group) :: len(groups)]
        self._cases = [solver._case(*_arguments(*event)) for event in own]
        self._interpolation = grid and Interpolation(grid, *solver.points[:3])
        self.shape = (len(self.parameters), *(grid.shape if grid else solver.points.depth.shape))
        self.size = math.prod(self.shape)
        self.unit = FIRST_STEP * math.sqrt(self.size) if unit is None else unit

    def perturbation(self, x: ArrayLike) -> dict[str, Doubles]:
        """The logarithms that x stands for, by parameter, on the grid if there is one."""
        if np.size(x) != self.size:
            raise InputError(f"error: x has {np.size(x)} values\n    allowed: {self.size}, for the shape {self.shape}")
        parts = self.unit * np.asarray(x, float).reshape(self.shape)
        return {name: self._smoothed(part) for name, part in zip(self.parameters, parts, strict=True)}

    def apply(self, x: ArrayLike) -> None:
        """Gives the solver the model that x stands for."""
        logarithms: dict[str, Any] = dict(self._start)
        for name, values in self.perturbation(x).items():
            logarithms[name] = logarithms.get(name, 0) + (
                self._interpolation(values) if self._interpolation else values
            )
        self.solver.perturb(**logarithms)

    def __call__(self, x: ArrayLike) -> tuple[float, Doubles]:
        self.apply(x)
        misfit, slopes = 0.0, np.zeros((len(self.parameters), self.solver.points.depth.size))
        for case in self._cases:
            fit = self.solver._solve(case, self._settings, self.parameters)
            misfit += fit.misfit if self.solver.rank == 0 else 0
            for slope, kernel in zip(slopes, fit.kernels.values(), strict=True):
                slope += kernel
        slopes *= self.solver.points.volume
        if self._interpolation:
            slopes = np.array([self._interpolation.transposed(slope) for slope in slopes])
        if self.solver.comm is not None:
            misfit, slopes = self.solver.comm.allreduce(misfit), self.solver.comm.allreduce(slopes)
        gradient = self.unit * np.array([self._smoothed(slope, transposed=True) for slope in slopes])
        self.misfits.append(misfit)
        scale = abs(self.misfits[0]) or 1
        return misfit / scale, gradient.ravel() / scale

    def _smoothed(self, values: Doubles, *, transposed: bool = False) -> Doubles:
        return self.grid.smoothed(values, self.solver.planet_radius, transposed=transposed) if self.grid else values

    def _from_all_ranks(self, value: int) -> list[int]:
        return [value] if self.solver.comm is None else list(self.solver.comm.allgather(value))


def _arguments(event: Any, stations: Any, observed: Any, windows: Any = None) -> tuple[Any, Any, tuple[Any, Any]]:
    return event, stations, (observed, windows)
