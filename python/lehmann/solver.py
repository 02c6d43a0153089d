"""A mesh that stays on its device, and what can be computed on it."""

from __future__ import annotations

import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, inputs
from .errors import InputError, InputWarning, Progress
from .inputs import EventLike, PathLike, Setting, StationsLike, Window
from .seismograms import Floats, Seismograms, from_record, given_traces

if TYPE_CHECKING:
    import obspy
    from mpi4py import MPI

BACKENDS = ("auto", "cpu", "cuda", "opencl")

Field: TypeAlias = ArrayLike | Callable[[Floats, Floats, Floats], ArrayLike]
"""A value for each of a solver's points, one for them all, or a function of arrays of latitude, longitude and depth."""
MisfitFunction: TypeAlias = Callable[[Seismograms], tuple[float, ArrayLike]]
"""Returns a misfit, and f[station, 3, sample] such that its change is the sum of integral(f delta s dt)."""
ObservedLike: TypeAlias = "obspy.Stream | Seismograms | MisfitFunction | PathLike | None"
WindowsLike: TypeAlias = Iterable[Window] | PathLike | None


class Points(NamedTuple):
    """This rank's points, element after element. Places are in the undeformed sphere, in degrees and km."""

    latitude: Floats
    longitude: Floats
    depth: Floats
    """A point on an interface lies a metre inside its own element."""
    volume: Floats
    """In km³: `(field * volume).sum()` is a field's integral."""
    region: NDArray[np.uint8]
    """1 in crust and mantle, 2 in the outer core and 3 in the inner."""


class Measurement(NamedTuple):
    """A line of the command line's misfit.txt."""

    station: str
    component: str
    begin: float
    end: float
    weight: float
    misfit: float
    delay: float
    """In s; positive if the observation is later."""
    correlation: float
    amplitude: float
    """The natural logarithm of the observation's over the seismogram's."""


@dataclass(frozen=True, eq=False)
class Fit:
    misfit: float
    measurements: list[Measurement]
    seismograms: Seismograms
    kernels: dict[str, Floats]
    """K on the solver's points, by parameter m: the misfit changes by the integral of K delta ln(m) dV."""


class Solver:
    """Builds a mesh, and keeps it on a device for any number of events.

    The settings are the keys of a Par_file, in any case. They override that of `directory`, if one is given; its event,
    stations and observations are then the defaults. Each call takes further settings, for itself alone.

    The ranks of `comm` share the mesh, and all have to make the same calls. With `group`, those that give the same
    number share one, and the groups work independently.
    """

    def __init__(
        self,
        directory: PathLike | None = None,
        *,
        backend: str | None = None,
        comm: MPI.Intracomm | None = None,
        group: int = 0,
        progress: Progress = True,
        **settings: Setting,
    ) -> None:
        if backend is not None and backend not in BACKENDS:
            raise InputError(f'error: backend = "{backend}" is unknown\n    allowed: {", ".join(BACKENDS)}')
        if group < 0:
            raise InputError(f"error: group = {group} is out of range\n    allowed: a whole number from 0 up")
        self.comm, self.group, self.progress = comm, group, progress
        self._has_directory = directory is not None
        self._busy = threading.Lock()
        self._perturbation: dict[str, Floats] = {}
        path = None if directory is None else os.fsencode(Path(directory).absolute())
        handle = None if comm is None else comm.py2f()
        self._session = _core.solver.Session(path, backend or "", _overrides(settings, 1), handle, group)
        facts = self._session.facts()
        self.device: str = facts["device"]
        self.elements: int = facts["elements"]
        self.periods: tuple[float, float] = tuple(facts["periods"])
        """The shortest and the longest period in s that the mesh is meant for."""
        self.planet_radius: float = facts["radius"]
        self.rank: int = facts["rank"]
        """Among the `ranks` that share the mesh."""
        self.ranks: int = facts["ranks"]
        self._warned: set[str] = set()
        self._warn(facts["warnings"], 3)

    def __repr__(self) -> str:
        periods = "periods from {:.1f} to {:.0f} s".format(*self.periods)
        return f"<lehmann.Solver: {self.elements} elements for {periods}, on {self.device}>"

    def close(self) -> None:
        """Frees the mesh and the device's memory now, and not when the last reference goes."""
        with self._alone():
            self._session = None

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *_: object) -> None:
        if self._session is not None:
            self.close()

    # Events

    def run(self, event: EventLike = None, stations: StationsLike = None, **settings: Setting) -> obspy.Stream:
        """The displacement in m."""
        return self._solve(self._case(event, stations), settings).seismograms.to_stream()

    def record(self, event: EventLike = None, stations: StationsLike = None, **settings: Setting) -> Seismograms:
        """The same as arrays, which needs no ObsPy."""
        return self._solve(self._case(event, stations), settings).seismograms

    def misfit(
        self,
        event: EventLike = None,
        stations: StationsLike = None,
        observed: ObservedLike = None,
        windows: WindowsLike = None,
        **settings: Setting,
    ) -> Fit:
        """Compares the seismograms with observed displacement in m, as `lehmann gradient --misfit-only` does."""
        return self._solve(self._case(event, stations, (observed, windows)), settings)

    def gradient(
        self,
        event: EventLike = None,
        stations: StationsLike = None,
        observed: ObservedLike = None,
        windows: WindowsLike = None,
        *,
        parameters: Sequence[str] = ("rho", "vp", "vs"),
        **settings: Setting,
    ) -> Fit:
        """The misfit, and its kernels for these parameters."""
        return self._solve(self._case(event, stations, (observed, windows)), settings, parameter_names(parameters))

    # The model

    @cached_property
    def points(self) -> Points:
        with self._alone() as session:
            return Points(*map(_read_only, session.places()))

    @property
    def time_step(self) -> float:
        """In s. It follows the model."""
        with self._alone() as session:
            return float(session.facts()["time_step"])

    def model(self, name: str) -> Floats:
        """The present values of rho in g/cm³; of vp, vs, vpv, vph, vsv or vsh in km/s at 1 Hz; or of eta or qmu."""
        with self._alone() as session:
            return np.asarray(session.values(name, False))

    def perturb(self, **logarithms: Field) -> None:
        """Makes the model the one that the solver was built with, times exp(value): `vs=0.01` is 1% faster.

        Each call starts from that model again, so one without arguments restores it.
        """
        arrays = {name: _read_only(np.array(self._on_points(name, field))) for name, field in logarithms.items()}
        with self._alone() as session:
            session.change(arrays)
            self._perturbation = arrays

    @property
    def perturbation(self) -> Mapping[str, Floats]:
        """The logarithms by which the model differs from the one that the solver was built with."""
        return MappingProxyType(self._perturbation)

    def set_model(self, **values: Field) -> None:
        """Makes the model the one that the solver was built with, but for these values, in the units of `model`.

        NaN leaves a point as it is. Fluids stay fluids, and what has no loss gets none.
        """
        for kind in ("vp", "vs"):
            if kind in values and values.keys() & {kind + "v", kind + "h"}:
                raise InputError(f"error: {kind} is given twice\n    allowed: {kind}, or {kind}v and {kind}h")
        logarithms = {}
        for name, field in values.items():
            wanted = self._on_points(name, field)
            with self._alone() as session:
                first = session.values(name, True)
            changes = (first != 0) & ~np.isnan(wanted) & (wanted != first)
            # The least of all ratios stands for one that has no logarithm, so that every rank learns of the error.
            ratios = np.divide(wanted, first, out=np.ones_like(first), where=changes)
            logarithms[name] = np.log(np.clip(ratios, 1e-20, 1e20))
        self.perturb(**logarithms)

    def smooth(self, field: Field, horizontal: float, vertical: float) -> Floats:
        """A Gaussian mean with these standard deviations in km, within each region, as `lehmann field smooth` takes."""
        if not (0 <= horizontal < math.inf and 0 <= vertical < math.inf):
            raise InputError(
                f"error: the widths are {horizontal} and {vertical}\n    allowed: lengths in km, from 0 up"
            )
        values = self._on_points("the field", field)
        with self._alone() as session:
            return np.asarray(session.smoothed(values, horizontal, vertical))

    def sample(self, field: Field, latitude: ArrayLike, longitude: ArrayLike, depth: ArrayLike) -> NDArray[np.float64]:
        """A field at any places, which broadcast as NumPy's arrays do. It is NaN outside the mesh."""
        values = self._on_points("the field", field)
        places = np.stack(np.broadcast_arrays(latitude, longitude, depth), axis=-1)
        with self._alone() as session:
            return np.reshape(session.sampled(values, places), places.shape[:-1])

    def _on_points(self, name: str, field: Field) -> Floats:
        points = self.points
        values = np.asarray(field(*points[:3]) if callable(field) else field, np.float32)
        if values.shape not in ((), points.depth.shape):
            allowed = f"a number, a function of position, or one value for each of the {points.depth.size} points"
            raise InputError(f"error: {name} has the shape {values.shape}\n    allowed: {allowed}")
        return np.broadcast_to(values, points.depth.shape)

    @contextmanager
    def _alone(self) -> Iterator[Any]:
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("the solver is busy with another call")
        try:
            if self._session is None:
                raise RuntimeError("the solver is closed")
            yield self._session
        finally:
            self._busy.release()

    def _warn(self, messages: list[str], stack_level: int) -> None:
        for message in messages:
            if self.rank == 0 and message not in self._warned:
                self._warned.add(message)
                warnings.warn(message, InputWarning, stacklevel=stack_level)

    def _case(
        self, event: EventLike, stations: StationsLike, comparison: tuple[ObservedLike, WindowsLike] | None = None
    ) -> Case:
        if not self._has_directory and (event is None or stations is None):
            raise TypeError("a solver without a run directory needs an event and stations")
        case = Case(inputs.given_event(event), inputs.given_stations(stations), inputs.Given(), inputs.Given())
        if comparison is None:
            return case
        observed, windows = comparison
        case.windows = inputs.given_windows(windows)
        if callable(observed):
            if windows is not None:
                raise TypeError("a misfit function chooses its own windows")
            case.function = observed
            return case
        case.compares = True
        if isinstance(observed, str | os.PathLike):
            case.observed = inputs.given_file("OBSERVED_PATH", observed)
        elif observed is not None:
            case.traces = given_traces(observed)
        return case

    def _solve(self, case: Case, settings: Mapping[str, Setting], parameters: Sequence[str] = ()) -> Fit:
        files = case.event.settings | case.stations.settings | case.observed.settings | case.windows.settings
        overrides = inputs.statements(files) + _overrides(settings, 4 if parameters or case.compares else 1)
        overrides += inputs.statements({"MISFIT_ONLY": not parameters})
        own_misfits = []

        def differentiate(record: dict[str, Any]) -> Floats:
            assert case.function is not None
            misfit, derivative = case.function(from_record(record, self.planet_radius))
            own_misfits.append(float(misfit))
            return _adjoint_sources(derivative, record["values"].shape)

        with self._alone() as session:
            texts = case.event.text, case.stations.text
            job = session.read(overrides, *texts, case.compares, case.traces, case.windows.text)
            self._warn(job.warnings(), 4)
            function = differentiate if case.function and parameters else None
            record, rows, kernels = session.run(job, list(parameters), function, self.progress)
        if case.function and not parameters:
            differentiate(record)
        measurements = [Measurement(*row) for row in rows]
        total = math.fsum([*own_misfits, *(measurement.misfit for measurement in measurements)])
        return Fit(total, measurements, from_record(record, self.planet_radius), kernels)


@dataclass
class Case:
    """An event with all that belongs to it, in the forms that the extension module takes."""

    event: inputs.Given
    stations: inputs.Given
    observed: inputs.Given
    windows: inputs.Given
    compares: bool = False
    traces: list[Any] | None = None
    function: MisfitFunction | None = None


def parameter_names(parameters: Sequence[str]) -> list[str]:
    names = [parameters] if isinstance(parameters, str) else list(dict.fromkeys(parameters))
    for name in names or [""]:
        _core.solver.check_parameter(name)
    return names


def _overrides(settings: Mapping[str, Setting], simulation_type: int) -> list[bytes]:
    if "SIMULATION_TYPE" in map(str.upper, settings):
        raise InputError(
            "error: SIMULATION_TYPE is given\n    allowed: a call of run, misfit or gradient, which sets it"
        )
    return inputs.statements({**settings, "SIMULATION_TYPE": simulation_type})


def _adjoint_sources(derivative: ArrayLike, record_shape: tuple[int, int, int]) -> Floats:
    forces, shape = np.asarray(derivative, np.float32), (record_shape[0], 3, record_shape[2])
    if forces.shape != shape or not np.isfinite(forces).all():
        fault = f"has the shape {forces.shape}" if forces.shape != shape else "is not finite in single precision"
        raise InputError(f"error: the misfit's derivative {fault}\n    allowed: finite numbers in the shape {shape}")
    return forces


def _read_only(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values
