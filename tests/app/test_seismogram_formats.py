"""The field's own readers accept every format of seismograms that the program writes."""

import io
from pathlib import Path

import h5py
import numpy as np
import obspy
import pyasdf
import pytest
from driver import REGION, RunDirectory
from obspy.geodetics import gps2dist_azimuth
from obspy.io.quakeml.core import _validate as is_valid_quakeml
from obspy.io.stationxml.core import validate_stationxml

KEYS = REGION | {"NSTEP": 500, "NTSTEP_BETWEEN_OUTPUT_SAMPLE": 2}
KEYS |= {f"OUTPUT_SEISMOS_{name}": ".true." for name in ("SAC_BINARY", "SAC_ALPHANUM", "ASDF", "HDF5")}
EVENT_NAME = 'a <b> & "c" ø'
STATIONS = "PLAIN XX 41 26 480 10\n<a/&.b> YY 38 23 0 0\n"
ORIGIN = obspy.UTCDateTime("2009-01-01T00:00:03.2")
START, INTERVAL, SAMPLES = -30.0, 0.5, 250


def simulate(folder: Path, **keys: str) -> Path:
    directory = RunDirectory(folder, KEYS | keys)
    directory.edit("CMTSOLUTION", " 1  6  5 14 20.20", "12 31 23 59 58.70")
    directory.edit("CMTSOLUTION", "AEGEAN SEA", "NORTH & SOUTH")
    directory.edit("CMTSOLUTION", "test\ntime shift: 0", f"{EVENT_NAME}\ntime shift: 4.5")
    (directory.data / "STATIONS").write_text(STATIONS)
    directory.lehmann("run")
    return directory.output


@pytest.fixture(scope="module")
def output(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return simulate(tmp_path_factory.mktemp("run"))


def ascii_trace(output: Path, channel: str) -> np.ndarray:
    times, values = np.loadtxt(output / f"XX.PLAIN.{channel}.sem.ascii", unpack=True)
    np.testing.assert_array_equal(times, START + INTERVAL * np.arange(SAMPLES))
    assert np.abs(values).max() > 1e-9
    return values.astype(np.float32)


def assert_is_trace(trace: obspy.Trace, output: Path, channel: str) -> None:
    assert (trace.stats.network, trace.stats.station, trace.stats.channel) == ("XX", "PLAIN", channel)
    assert (trace.stats.starttime, trace.stats.delta) == (ORIGIN + START, INTERVAL)
    np.testing.assert_allclose(trace.data, ascii_trace(output, channel), rtol=2e-7, atol=1e-37)


@pytest.mark.parametrize("extension", ["sac", "sacan"])
def test_obspy_reads_sac(output: Path, extension: str) -> None:
    for channel, orientation in {"MXN": (0, 90), "MXE": (90, 90), "MXZ": (0, 0)}.items():
        (trace,) = obspy.read(output / f"XX.PLAIN.{channel}.sem.{extension}")
        assert_is_trace(trace, output, channel)
        header = trace.stats.sac
        assert (header.cmpaz, header.cmpinc) == orientation
        assert (header.stla, header.stlo, header.stel, header.stdp) == (41, 26, 480, 10)
        assert (header.evla, header.evlo, header.evdp, header.b, header.o) == (39.5, 24.5, 60, START, 0)


def test_pyasdf_reads_asdf(output: Path, capsys: pytest.CaptureFixture[str]) -> None:
    with pyasdf.ASDFDataSet(output / "synthetic.h5", mode="r", mpi=False) as data:
        data.validate()
        assert "2 good station" in capsys.readouterr().out
        (event,) = data.events
        origin, tensor = event.preferred_origin(), event.preferred_focal_mechanism().moment_tensor
        assert (origin.time, origin.latitude, origin.depth) == (ORIGIN, 39.5, 60e3)
        assert (tensor.tensor.m_rr, tensor.tensor.m_tp, tensor.source_time_function.duration) == (1e18, 6e18, 40)
        assert [text.text for text in event.event_descriptions] == [EVENT_NAME, "NORTH & SOUTH"]

        station = data.waveforms["XX.PLAIN"]
        assert len(station.synthetic) == 3
        for trace in station.synthetic:
            assert_is_trace(trace, output, trace.stats.channel)
            assert trace.stats.asdf.event_ids == [event.resource_id]
        assert station.StationXML.get_orientation("XX.PLAIN.S3.MXZ", ORIGIN)["dip"] == -90
        odd = data.waveforms["YY.%3Ca%2F%26%2Eb%3E"]
        assert (len(odd.synthetic), odd.StationXML[0][0].site.name) == (3, "<a/&.b>")


def test_xml_follows_its_schemas(output: Path) -> None:
    with h5py.File(output / "synthetic.h5") as file:
        assert is_valid_quakeml(io.BytesIO(file["QuakeML"][()].tobytes()), verbose=True)
        verdicts = [validate_stationxml(io.BytesIO(s["StationXML"][()].tobytes())) for s in file["Waveforms"].values()]
    assert verdicts == [(True, ())] * 2


def test_h5py_reads_the_arrays(output: Path) -> None:
    with h5py.File(output / "seismograms.h5") as file:
        assert list(file["stations"]) == [b"PLAIN", b"<a/&.b>"]
        assert list(file["networks"]) == [b"XX", b"YY"]
        assert file["time"][0] == START
        np.testing.assert_array_equal(file["MXE"][0], ascii_trace(output, "MXE"))


def test_rotation_is_obspys(output: Path, tmp_path: Path) -> None:
    rotated = simulate(tmp_path, ROTATE_SEISMOGRAMS_RT=".true.")
    expected = obspy.read(output / "XX.PLAIN.MX[NE].sem.sac")
    expected.rotate("NE->RT", back_azimuth=gps2dist_azimuth(39.5, 24.5, 41, 26)[2])
    size = np.abs(expected.max()).max()
    for trace in expected:
        # ObsPy's azimuth is the ellipsoid's, which differs from the sphere's by up to 0.1 degrees.
        np.testing.assert_allclose(ascii_trace(rotated, trace.stats.channel), trace.data, atol=3e-3 * size)
