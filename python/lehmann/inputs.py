"""Events, stations, observations and settings, from the forms that Python has them in to those that the solver reads.

ObsPy's events and inventories go as QuakeML and StationXML, in memory, so that they mean just what their files mean to
the command line.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

if TYPE_CHECKING:
    import obspy

DYNE_CENTIMETRE = 1e-7  # in N m
WAVEFORMS = ("gaussian", "ricker", "step", "sine", "narrow_gaussian")  # in the order of a FORCESOLUTION's numbers

PathLike: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = bool | int | float | PathLike


@dataclass(frozen=True)
class MomentTensor:
    """A point source. A list of them is a finite fault, whose date is that of the first."""

    latitude: float
    longitude: float
    depth: float
    """In km."""
    moment: ArrayLike
    """Mrr, Mtt, Mpp, Mrt, Mrp and Mtp in N m, with r up, t south and p east."""
    _: KW_ONLY
    half_duration: float = 0
    time_shift: float = 0
    time: datetime = datetime(2000, 1, 1)
    """In UTC, unless it has a zone."""

    def _text(self) -> str:
        time = self.time.astimezone(timezone.utc) if self.time.tzinfo else self.time
        values = _numbers("moment", self.moment, 6) / DYNE_CENTIMETRE
        moments = dict(zip(["Mrr", "Mtt", "Mpp", "Mrt", "Mrp", "Mtp"], values, strict=True))
        return _source_text(f"PDE {time:%Y %m %d %H %M %S.%f}\nevent name: event", self, moments)


@dataclass(frozen=True)
class Force:
    """A point force. Its seismograms are dated from the start of 2000."""

    latitude: float
    longitude: float
    depth: float
    """In km."""
    force: ArrayLike
    """East, north and up, in N."""
    _: KW_ONLY
    half_duration: float = 0
    """In s; the frequency in Hz of a Ricker wavelet, and the period of a sine."""
    time_shift: float = 0
    waveform: str = "gaussian"

    def _text(self) -> str:
        if self.waveform not in WAVEFORMS:
            raise InputError(f'error: the waveform "{self.waveform}" is unknown\n    allowed: {", ".join(WAVEFORMS)}')
        force = _numbers("force", self.force, 3)
        lines = {"source time function": WAVEFORMS.index(self.waveform), "factor force source": np.linalg.norm(force)}
        lines |= {
            f"component dir vect source {axis}": part for axis, part in zip(["E", "N", "Z_UP"], force, strict=True)
        }
        return _source_text("FORCE 001", self, lines)


class Station(NamedTuple):
    network: str
    name: str
    latitude: float
    longitude: float
    elevation: float = 0
    """In m. It does not move the station."""
    burial: float = 0
    """In m below the solid surface."""

    @property
    def code(self) -> str:
        return f"{self.network}.{self.name}"


class Window(NamedTuple):
    """A part of a trace that is measured. Its times are in s from the seismograms' time zero."""

    station: str
    """NET.STA"""
    component: str
    begin: float
    end: float
    weight: float = 1


Source: TypeAlias = MomentTensor | Force
EventLike: TypeAlias = "obspy.core.event.Event | obspy.Catalog | Source | Sequence[Source] | PathLike | None"
StationsLike: TypeAlias = "obspy.Inventory | Iterable[Station] | PathLike | None"


@dataclass
class Given:
    """What stands in place of one of a run directory's files: a name for messages with a text, or keys."""

    text: tuple[str, bytes] | None = None
    settings: dict[str, Setting] = field(default_factory=dict)


def statements(settings: Mapping[str, Setting]) -> list[bytes]:
    """As `--set` takes them."""

    def spelled(key: str, value: Setting) -> str:
        if isinstance(value, bool | np.bool_):
            return ".true." if value else ".false."
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        if isinstance(value, int | float | np.number):
            return str(value)
        raise TypeError(f"{key} = {value!r} is not a logical value, a number, a text or a path")

    return [os.fsencode(f"{key.upper()}={spelled(key, value)}") for key, value in settings.items()]


def given_file(key: str, path: PathLike) -> Given:
    """The path counts from the working directory, as any other argument's would."""
    return Given(settings={key: Path(path).absolute()})


def given_event(event: EventLike) -> Given:
    if event is None:
        return Given()
    if isinstance(event, str | os.PathLike):
        return given_file("EVENT_FILE", event)
    keys: dict[str, Setting] = {"USE_FORCE_POINT_SOURCE": False, "EVENT_NAME": "", "EVENT_NUMBER": 0}
    if is_from_obspy(event):
        from obspy import Catalog

        return Given(("event", _written(event if isinstance(event, Catalog) else Catalog([event]), "QUAKEML")), keys)
    sources: list[Any] = list(event) if isinstance(event, Iterable) else [event]
    forces = all(isinstance(source, Force) for source in sources)
    if not forces and not all(isinstance(source, MomentTensor) for source in sources):
        raise TypeError("an event is ObsPy's, a path, a MomentTensor or a Force, or a list of one of these two")
    text = "".join(source._text() for source in sources)
    return Given(("event", text.encode()), keys | {"USE_FORCE_POINT_SOURCE": forces})


def given_stations(stations: StationsLike) -> Given:
    if stations is None:
        return Given()
    if isinstance(stations, str | os.PathLike):
        return given_file("STATION_FILE", stations)
    if is_from_obspy(stations):
        return Given(("stations", _written(stations, "STATIONXML", level="channel")))
    rows = (Station(*station) for station in stations)
    return Given(("stations", _table("stations", ((row.name, row.network, *row[2:]) for row in rows))))


def given_windows(windows: Iterable[Window] | PathLike | None) -> Given:
    if windows is None:
        return Given()
    if isinstance(windows, str | os.PathLike):
        return given_file("WINDOW_FILE", windows)
    return Given(("windows", _table("windows", (Window(*window[:5]) for window in windows))))


def is_from_obspy(value: object) -> bool:
    """It does not import ObsPy to find out."""
    return any(kind.__module__.startswith("obspy.") for kind in type(value).__mro__)


def _written(document: Any, form: str, **options: str) -> bytes:
    buffer = io.BytesIO()
    document.write(buffer, format=form, **options)
    return buffer.getvalue()


def _numbers(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    numbers = np.asarray(values, float)
    if numbers.shape != (count,):
        raise InputError(f"error: the {name} has the shape {numbers.shape}\n    allowed: {count} numbers")
    return numbers


def _source_text(title: str, source: Source, rest: Mapping[str, Any]) -> str:
    lines = {"time shift": source.time_shift, "half duration": source.half_duration}
    lines |= {"latitude": source.latitude, "longitude": source.longitude, "depth": source.depth, **rest}
    return title + "\n" + "".join(f"{label}: {float(value)!r}\n" for label, value in lines.items())


def _table(name: str, rows: Iterable[Sequence[Any]]) -> bytes:
    """Each row is two words and then numbers. A message's line is thus the row's place, from 1."""
    lines = []
    for number, row in enumerate(rows, 1):
        for word in map(str, row[:2]):
            if word.split() != [word] or "#" in word:
                raise InputError(
                    f'{name}:{number}: error: {word!r} is not one word\n    allowed: no spaces, and no "#"'
                )
        lines.append(" ".join([*map(str, row[:2]), *(repr(float(value)) for value in row[2:])]) + "\n")
    return "".join(lines).encode()
