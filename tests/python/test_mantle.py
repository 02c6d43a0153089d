"""lehmann.flow, and the ways between a flow and a seismic model."""

import json

import numpy as np
import pytest

import lehmann
from lehmann.flow import Mantle, run

SHELL = {"nproc_surf": 12, "nodex": 9, "nodey": 9, "nodez": 17, "rayleigh": 1e8, "backend": "cpu"}
WAVE = {"tic_method": 3, "num_perturbations": 1, "perturbl": 3, "perturbm": 2, "perturbmag": 0.01}


def test_a_mantle_takes_the_steps_of_a_run(tmp_path):
    steps = run(datadir=tmp_path, maxstep=2, visc0=[2, 2, 2, 5], **SHELL, **WAVE)
    assert json.loads((tmp_path / "flow.json").read_text())["vrms"] == steps[-1].vrms
    assert Mantle(visc0=np.array([2, 2, 2, 5]), **SHELL, **WAVE).advance(2) == steps[-1]


def test_flow_and_geoid_are_linear_in_a_temperature_from_an_array():
    mantle = Mantle(self_gravitation=True, **SHELL, **WAVE)
    fields, geoid = mantle.fields(), mantle.heights(4).geoid
    assert np.count_nonzero(np.abs(geoid.terms) > 0.01 * geoid.terms[3, 2, 0]) == 2
    assert geoid(30, [0, 45]) == pytest.approx(geoid.terms[3, 2, 0] * np.sqrt(105 / (16 * np.pi)) * 0.375, rel=0.02)
    mantle.start_from(-2 * fields.temperature)
    np.testing.assert_allclose(mantle.fields().velocity, -2 * fields.velocity, atol=1e-3 * fields.velocity.max())
    assert mantle.heights(4).geoid.terms[3, 2] == pytest.approx(-2 * geoid.terms[3, 2], rel=1e-3)


def test_a_written_model_drives_the_same_flow_and_is_slow_where_it_is_hot(tmp_path):
    mantle = Mantle(**SHELL, **WAVE)
    (tmp_path / "DATA/PPM").mkdir(parents=True)
    mantle.write_model(tmp_path / "DATA/PPM/model.txt")
    again = Mantle(earth_model="PPM_1Dcrust", earth_directory=tmp_path, density_per_vs=0.25, **SHELL)
    assert again.history[0].vrms == pytest.approx(mantle.history[0].vrms, rel=0.01)
    assert again.heights(3).geoid.terms[3, 2] == pytest.approx(mantle.heights(3).geoid.terms[3, 2], rel=0.02)

    # d ln(vs) = -alpha Delta T x (3340 / PREM's density) / 0.25 x dT, in the middle of the shell.
    longitude, latitude, depth, change = np.loadtxt(tmp_path / "DATA/PPM/model.txt", skiprows=1).T
    (node,) = np.flatnonzero((longitude == 22) & (latitude == 34) & (np.abs(depth - 1433 + 90) < 50))
    expansion = 1e8 * 1e21 * 1e-6 / (3340 * 9.81 * 6371e3**3)
    north, east = np.radians([35, 23])
    hot = (
        0.01 * np.sqrt(105 / (16 * np.pi)) * np.cos(north) ** 2 * np.sin(north) * (np.cos(2 * east) + np.sin(2 * east))
    )
    assert change[node] == pytest.approx(-100 * expansion * 3340 / 4820 / 0.25 * hot, rel=0.02)


def test_bad_input_raises_what_the_command_prints():
    with pytest.raises(lehmann.InputError, match="is it rayleigh"):
        Mantle(raleigh=1, **SHELL)
    with pytest.raises(RuntimeError, match="did not converge"):
        Mantle(piterations=1, **SHELL, **WAVE)
    mantle = Mantle(**SHELL)
    with pytest.raises(lehmann.InputError, match="shape"):
        mantle.start_from([1, 2])
    with pytest.raises(lehmann.InputError, match="finite"):
        mantle.start_from(np.nan)
