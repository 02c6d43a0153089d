"""Seismograms of a run, or observed ones, in the formats that `lehmann gradient` takes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import signal

from .program import Floats, Layout, refusal

# NET.STA, perhaps a location, the channel, and an ending.
FILE_NAME = re.compile(r"(?P<start>.+)\.\w\w(?P<component>[NERTZ])(\.[\w-]+)*\.(sac|ascii)", re.IGNORECASE)


@dataclass
class Trace:
    start: float
    """In s from the seismograms' time zero."""
    interval: float
    values: Floats

    @property
    def times(self) -> Floats:
        return self.start + self.interval * np.arange(len(self.values), dtype=float)

    def filtered(self, shortest: float, longest: float | None) -> "Trace":
        """A Butterworth filter of order 4, run forward and backward. Without a `longest` period it is a low-pass."""
        values = self.values
        if longest is not None:
            values = (values - values[0]) * signal.windows.tukey(len(values), 0.1)
        for period, kind in ((shortest, "lowpass"), (longest, "highpass")):
            if period is not None and period > 2 * self.interval:
                sections = signal.butter(4, 1 / period, kind, fs=1 / self.interval, output="sos")
                values = signal.sosfiltfilt(sections, values, padlen=len(values) - 1)
        return Trace(self.start, self.interval, values)


def _read_text(file: Path) -> Trace:
    try:
        times, values = np.loadtxt(file, usecols=(0, 1), unpack=True, ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise refusal(file, str(error), "a time and a value on each line") from error
    if len(times) < 2 or times[-1] <= times[0]:
        raise refusal(file, "has no two rising times", "a time and a value on each line")
    return Trace(times[0], (times[-1] - times[0]) / (len(times) - 1), values)


def _read_sac(file: Path, time_zero: str) -> Trace:
    from obspy import UTCDateTime
    from obspy.io.sac import SacError, SACTrace

    try:
        sac = SACTrace.read(str(file))
    except (SacError, ValueError, IndexError) as error:
        raise refusal(file, f"cannot be read: {error}", "binary SAC") from error
    reference = -(sac.o or 0) if sac.nzyear is None else sac.reftime - UTCDateTime(time_zero)
    return Trace(reference + sac.b, sac.delta, sac.data.astype(float))


def _read_asdf(file: Path, name: str, time_zero: str) -> Trace:
    import h5py

    zero = np.datetime64(time_zero.rstrip("Z"), "ns").astype(np.int64)
    with h5py.File(file) as store:
        waveform = store[name]
        start = 1e-9 * int(waveform.attrs["starttime"] - zero)
        return Trace(start, 1 / waveform.attrs["sampling_rate"], waveform[:].astype(float))


Reader = Callable[[], Trace]


def _asdf_traces(file: Path, layout: Layout) -> Iterator[tuple[str, str, Reader]]:
    import h5py

    if not h5py.is_hdf5(file):
        raise refusal(file, "is neither a folder nor ASDF", "a folder of SAC or text files, or an ASDF file")
    with h5py.File(file) as store:
        for code, group in store.get("Waveforms", {}).items():
            for name in group:
                if "__" in name:
                    read = partial(_read_asdf, file, f"{group.name}/{name}", layout.time_zero)
                    yield code.replace("%2E", "."), name.split("__")[0][-1], read


def _folder_traces(folder: Path, layout: Layout) -> Iterator[tuple[str, str, Reader]]:
    for file in sorted(folder.iterdir()):
        if found := FILE_NAME.fullmatch(file.name):
            code = found["start"] if found["start"] in layout.stations else found["start"].rpartition(".")[0]
            is_sac = file.suffix.lower() == ".sac"
            read = partial(_read_sac, file, layout.time_zero) if is_sac else partial(_read_text, file)
            # The strain's SNN and SEZ look like channels.
            if not re.search(r"\.S[NEZ][NEZ]\.sem\.ascii$", file.name):
                yield code, found["component"].upper(), read
    if (folder / "synthetic.h5").exists():
        yield from _asdf_traces(folder / "synthetic.h5", layout)


class Seismograms:
    """Those of a layout's stations in a folder or an ASDF file. Each is read when it is first needed."""

    def __init__(self, path: Path, layout: Layout) -> None:
        if not path.exists():
            raise refusal(path, "is missing", "a folder of seismograms, or an ASDF file")
        self._stations = layout.stations
        self._readers: dict[tuple[str, str], Reader] = {}
        for code, component, read in (_folder_traces if path.is_dir() else _asdf_traces)(path, layout):
            if code in layout.stations:
                self._readers.setdefault((code, component), cache(read))
        if not self._readers:
            allowed = "files like NET.STA.MXZ.sem.ascii or NET.STA.BHZ.sac, or ASDF"
            raise refusal(path, "has no seismograms of the run's stations", allowed)

    def has(self, code: str, component: str) -> bool:
        others = {"N": "RT", "E": "RT", "R": "NE", "T": "NE", "Z": "Z"}[component]
        return (code, component) in self._readers or all((code, other) in self._readers for other in others)

    def get(self, code: str, component: str) -> Trace:
        """N and E, or R and T, are made from the other pair where they are missing."""
        if (code, component) in self._readers:
            return self._readers[code, component]()
        first, second = (self._readers[code, other]() for other in ("NE" if component in "RT" else "RT"))
        weights = _weights(component, np.radians(self._stations[code].back_azimuth))
        values = weights[0] * first.values + weights[1] * np.interp(first.times, second.times, second.values)
        return Trace(first.start, first.interval, values)


def _weights(component: str, back_azimuth: float) -> tuple[float, float]:
    """Of the other pair of components. R points away from the source, and T is 90° clockwise of it."""
    cosine, sine = np.cos(back_azimuth), np.sin(back_azimuth)
    return {"R": (-cosine, -sine), "T": (sine, -cosine), "N": (-cosine, sine), "E": (-sine, -cosine)}[component]
