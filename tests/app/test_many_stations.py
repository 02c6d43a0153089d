"""The cost of stations."""

import h5py
import numpy as np
import pytest


@pytest.mark.parametrize("counts", [(100, 3000), pytest.param((1000, 10_000, 100_000), marks=pytest.mark.long)])
def test_each_station_takes_a_few_kilobytes_and_leaves_the_others_as_they_are(region, counts):
    places = np.random.default_rng(16).uniform([37, 21], [43, 29], (counts[-1], 2))
    keys = {"NSTEP": 100, "DT": 1, "OUTPUT_SEISMOS_ASCII_TEXT": "F", "OUTPUT_SEISMOS_ASDF": "T"}
    peaks, firsts = [], []
    for count in counts:
        lines = (f"S{n} XX {north:.4f} {east:.4f} 0 0\n" for n, (north, east) in enumerate(places[:count]))
        (region.data / "STATIONS").write_text("".join(lines))
        region.lehmann("run", **keys)
        peaks.append(region.record()["peak_memory_bytes"]["host"])
        print(count, region.record()["seconds"], peaks[-1])
        with h5py.File(region.output / "synthetic.h5") as file:
            assert len(file["Waveforms"]) == count
            firsts.append([trace[:] for name, trace in file["Waveforms/XX.S0"].items() if name != "StationXML"])
    assert np.abs(firsts[0]).max() > 0
    for count, peak, first in zip(counts, peaks, firsts, strict=True):
        np.testing.assert_array_equal(first, firsts[0])
        assert peak - peaks[0] < 30e6 + 10e3 * count
