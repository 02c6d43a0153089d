"""Events and stations in the formats of the data centres give what ObsPy reads from them."""

from pathlib import Path

import numpy as np
import obspy
import pytest
from driver import REGION, RunDirectory, misfit
from obspy.core.inventory import Channel, Inventory, Network, Station

pytestmark = pytest.mark.filterwarnings("ignore:No body wave magnitude")

SAMPLES = Path(obspy.__file__).parent / "io"
KURILS = REGION | {"CENTER_LATITUDE_IN_DEGREES": 50, "CENTER_LONGITUDE_IN_DEGREES": 157, "NSTEP": 300}


def kurils(path):
    directory = RunDirectory(path, KURILS)
    (directory.data / "STATIONS").write_text("NEAR XX 51.25 156.5 40 100\n")
    return directory


@pytest.fixture(scope="module")
def catalogue():
    return obspy.read_events(SAMPLES / "ndk/tests/data/multiple_events.ndk")


@pytest.fixture(scope="module")
def expected(tmp_path_factory, catalogue):
    directory = kurils(tmp_path_factory.mktemp("classic"))
    catalogue[1].write(str(directory.data / "CMTSOLUTION"), "CMTSOLUTION")
    directory.lehmann("run", OUTPUT_SEISMOS_SAC_BINARY=".true.")
    return directory


def inventory():
    def epoch(code, latitude, start, end):
        times = {"start_date": obspy.UTCDateTime(start, 1, 1), "end_date": obspy.UTCDateTime(end, 1, 1)}
        return Station(code, latitude, 156.5, 40, [Channel("BHZ", "00", latitude, 156.5, 40, 100, **times)], **times)

    epochs = [epoch("NEAR", 49, 2000, 2010), epoch("NEAR", 51.25, 2010, 2020), epoch("LATER", 50, 2020, 2030)]
    return Inventory([Network("XX", epochs)])


def assert_same(directory, expected):
    assert misfit(directory.traces(), expected.traces()) < 1e-5
    ours, theirs = (obspy.read(one.output / "XX.NEAR.MXZ.sem.sac")[0].stats for one in (directory, expected))
    assert ours.starttime == theirs.starttime
    for name in ("evla", "evlo", "evdp", "stel", "stdp", "user0"):
        np.testing.assert_allclose(ours.sac[name], theirs.sac[name], rtol=1e-6)


def test_ndk_and_fdsn_text_named_by_keys(tmp_path, expected):
    directory = kurils(tmp_path)
    inventory().write(str(tmp_path / "stations.txt"), "STATIONTXT", level="channel")
    keys = {"EVENT_FILE": SAMPLES / "ndk/tests/data/multiple_events.ndk", "STATION_FILE": "stations.txt"}
    assert "has 6 events, and none is chosen" in directory.lehmann("check", status=2, **keys).stderr
    said = directory.lehmann("run", EVENT_NAME="201303011253A", OUTPUT_SEISMOS_SAC_BINARY=".true.", **keys).stderr
    assert "stations.txt:4: warning: 1 of 2 stations are left out, first XX.LATER" in said
    assert_same(directory, expected)


def test_quakeml_and_stationxml_under_the_usual_names(tmp_path, expected, catalogue):
    directory = kurils(tmp_path)
    catalogue.write(str(directory.data / "CMTSOLUTION"), "QUAKEML")
    inventory().write(str(directory.data / "STATIONS"), "STATIONXML")
    directory.lehmann("run", EVENT_NUMBER=2, OUTPUT_SEISMOS_SAC_BINARY=".true.")
    assert_same(directory, expected)
