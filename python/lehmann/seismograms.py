"""An event's record as arrays, and the way to and from ObsPy's streams."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .inputs import Station

if TYPE_CHECKING:
    import obspy

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MICROSECOND = timedelta(microseconds=1)

Floats: TypeAlias = NDArray[np.float32]
# Network, station, location, channel, a reference time [µs], the start after that [s], the interval [s], the samples.
GivenTrace: TypeAlias = tuple[str, str, str, str, int, float, float, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Seismograms:
    """The record of the stations that are in the mesh, in the order in which they were given."""

    values: Floats
    """[station, channel, sample]: displacement in m, and then strain if that was asked for."""
    stations: list[Station]
    channels: list[str]
    time_zero: datetime
    """The time of the earliest source."""
    start: float
    """Of the first sample, in s from `time_zero`."""
    interval: float
    distances: NDArray[np.float64]
    """From the centroid to each station, in degrees, like the two azimuths."""
    azimuths: NDArray[np.float64]
    back_azimuths: NDArray[np.float64]
    planet_radius: float
    """In km."""

    @property
    def times(self) -> NDArray[np.float64]:
        """In s from `time_zero`."""
        return self.start + self.interval * np.arange(self.values.shape[-1], dtype=np.float64)

    def to_stream(self) -> obspy.Stream:
        """Its traces share `values`. Their headers have what `plot(type="section")` and `rotate` need."""
        from obspy import Stream, Trace, UTCDateTime

        first_sample = UTCDateTime(self.time_zero) + self.start
        traces = []
        for row, station in enumerate(self.stations):
            header = {"network": station.network, "station": station.name, "starttime": first_sample}
            header |= {"delta": self.interval, "back_azimuth": self.back_azimuths[row], "azimuth": self.azimuths[row]}
            header["distance"] = 1000 * self.planet_radius * math.radians(self.distances[row])
            header["coordinates"] = {key: getattr(station, key) for key in ("latitude", "longitude", "elevation")}
            for channel, samples in zip(self.channels, self.values[row], strict=True):
                traces.append(Trace(samples, header | {"channel": channel}))
        return Stream(traces)


def from_record(record: dict[str, Any], planet_radius: float) -> Seismograms:
    """From what the extension module returns."""
    rows = record["stations"]
    paths = np.array([row[6:] for row in rows], float).reshape(-1, 3).T
    stations, time_zero = [Station(*row[:6]) for row in rows], EPOCH + record["time_zero"] * MICROSECOND
    grid = record["start"], record["interval"]
    return Seismograms(
        record["values"], stations, record["channels"], time_zero, *grid, paths[0], paths[1], paths[2], planet_radius
    )


def given_traces(observed: Seismograms | obspy.Stream) -> list[GivenTrace]:
    if isinstance(observed, Seismograms):
        grid = (observed.time_zero - EPOCH) // MICROSECOND, observed.start, observed.interval
        return [
            (station.network, station.name, "", channel, *grid, samples)
            for station, traces in zip(observed.stations, observed.values, strict=True)
            for channel, samples in zip(observed.channels, traces, strict=True)
        ]
    return [_given_trace(trace) for trace in observed]


def _given_trace(trace: obspy.Trace) -> GivenTrace:
    stats = trace.stats
    microseconds, nanoseconds = divmod(stats.starttime.ns, 1000)
    # A gap is refused as a sample that is not a number.
    samples = np.ma.filled(trace.data.astype(np.float32, copy=False), np.nan)
    names = stats.network, stats.station, stats.location, stats.channel
    return *names, microseconds, nanoseconds * 1e-9, stats.delta, samples
