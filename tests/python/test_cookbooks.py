"""Runs the programs of docs/cookbooks/, most of them made smaller, and looks at what they have computed."""

import os
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import obspy
import pytest
from driver import call, misfit, program
from obspy.taup import TauPyModel

COOKBOOKS = Path(__file__).parents[2] / "docs/cookbooks"
MODELS = Path(__file__).resolve().parents[3] / "shared/models"


@pytest.fixture
def cook(tmp_path, monkeypatch):
    """Returns a cookbook's variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{program().parent}:{os.environ['PATH']}")
    plt.switch_backend("agg")

    def run(name, *arguments, edits=()):
        text = (COOKBOOKS / f"{name}.py").read_text(encoding="utf-8")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        exec(compile(text, name, "exec"), variables := {})
        return variables

    yield run
    plt.close("all")
    assert list(tmp_path.glob("*.png"))


@pytest.mark.filterwarnings("ignore::lehmann.InputWarning")
def test_first_seismograms(cook):
    call([program(), "init", "."])
    region = """nchunks=1, center_latitude_in_degrees=44, center_longitude_in_degrees=148, regional_mesh_cutoff=True,
        angular_width_xi_in_degrees=36, angular_width_eta_in_degrees=36, nex_xi=16"""
    origin = cook("first_seismograms", edits=[("shortest_period=140", region), ("=70", "=4")])["event"].origins[0]
    (trace,) = obspy.read("seismograms.mseed").select(station="MAJO", component="Z")
    # The P wave at 20°, which periods above 156 s smear by a quarter of that.
    onset = np.argmax(np.abs(trace.data) > 0.3 * np.abs(trace.data).max())
    assert trace.times(reftime=origin.time)[onset] == pytest.approx(272, abs=156 / 4)


def test_own_model(cook):
    made = cook("own_model", edits=[("shortest_period=35", "shortest_period=70")])
    before, after = made["plain"].values[:, 2], made["changed"].values[:, 2]
    delays = np.array(
        [np.correlate(late, early, "full").argmax() - early.size + 1 for early, late in zip(before, after, strict=True)]
    )
    assert delays.argmax() == 3
    assert delays[3] > 0
    assert misfit(after[0], after[6]) < 1e-3


def test_banana_doughnut(cook):
    made = cook(
        "banana_doughnut", edits=[("shortest_period=45", "shortest_period=160"), ("duration=20", "duration=40")]
    )
    kernel = made["solver"].sample(made["kernels"]["vp"], 0, 0, [300, 900, 1600])
    assert kernel[2] < 0  # a faster medium beside the ray brings the wave sooner
    assert abs(kernel[1]) < abs(kernel[2])


@pytest.mark.long
def test_the_banana_adds_up_to_the_traveltime_of_the_ray(cook):
    (ray,) = TauPyModel("prem").get_travel_times(100, 40, ["P"])
    assert cook("banana_doughnut")["traveltime"] == pytest.approx(ray.time, rel=0.02)


def test_noise_correlation(cook):
    made = cook("noise_correlation", edits=[("MINUTES = 5", "MINUTES = 4"), ("PERIOD = 32", "PERIOD = 45")])
    lags, power = made["times"] - made["times"].mean(), made["values"] ** 2
    for side in (lags < 0, lags > 0):
        assert abs(lags[side][power[side].argmax()]) == pytest.approx(made["distance"] / 3.8, rel=0.15)


@pytest.mark.parametrize(("size", "least"), [(("1", "1"), 0.2), pytest.param(("2", "6"), 0.7, marks=pytest.mark.long)])
def test_checkerboard(cook, size, least):
    """The smallest has one event and one step, which only has to go the right way."""
    made = cook("checkerboard", *size)
    cook("checkerboard_picture")
    assert made["result"].fun < 0.9
    assert np.corrcoef(made["true"][made["covered"]], made["found"][made["covered"]])[0, 1] > least
    assert len((COOKBOOKS / "checkerboard.py").read_text().splitlines()) < 60


@pytest.mark.skipif(not MODELS.is_dir(), reason=f"there is no {MODELS}")
def test_geoid(cook):
    Path("DATA").symlink_to(MODELS)
    geoid = cook("geoid", edits=[("=33", "=13"), ("=49", "=21"), ("degree=20", "degree=8"), ("40_000", "500")])[
        "heights"
    ].geoid
    pacific, africa, india, antarctica = geoid([0, -5, 5, -70], [-170, 0, 80, 180])
    assert 20 < min(pacific, africa) < 100
    assert -100 < max(india, antarctica) < -10
