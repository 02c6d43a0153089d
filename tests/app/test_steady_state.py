"""Source encoding, through its files. tests/adjoint/steady_state_test.cpp has all the physics."""

import numpy as np
import pytest
from driver import CMTSOLUTION, REGION, RunDirectory, point_volumes
from kernels import read_kernel, write_adjoint_sources
from scipy.io import FortranFile

PERIODS = (48, 60)
STEADY, STEPS, STEP = 960, 2500, 0.5  # the transient holds no whole number of either period
KERNEL = {"SIMULATION_TYPE": 3, "STEADY_STATE_KERNEL": "T", "STEADY_STATE_LENGTH_IN_MINUTES": STEADY * STEP / 60}


@pytest.fixture
def encoded(tmp_path):
    directory = RunDirectory(tmp_path, REGION | {"DT": STEP, "NSTEP": STEPS, "USE_MONOCHROMATIC_CMT_SOURCE": "T"})
    events = (CMTSOLUTION, CMTSOLUTION.replace("longitude: 24.5", "longitude: 26.5"))
    text = "".join(event.replace("duration: 20", f"duration: {h}") for event, h in zip(events, PERIODS, strict=True))
    (directory.data / "CMTSOLUTION").write_text(text)
    return directory


def measure(directory):
    """Half the sum of the events' squared Fourier amplitudes, and its adjoint source."""
    times, values = directory.trace("XX.WEST.MXZ")
    waves = np.exp(2j * np.pi * np.outer(1 / np.array(PERIODS), times))
    amplitudes = waves[:, :STEADY].conj() @ values[-STEADY:] / STEADY
    fade = np.sin(np.pi / 2 * np.minimum((times[-1] - times) / 240, 1)) ** 2
    return np.sum(np.abs(amplitudes) ** 2) / 2, (times, fade * (amplitudes @ waves).real / (STEADY * STEP))


@pytest.mark.long
def test_the_kernel_of_two_events_predicts_their_misfit(encoded):
    encoded.lehmann("run", SAVE_FORWARD="T", SAVE_MESH_FILES="T", MODEL="1D_isotropic_prem")
    write_adjoint_sources(encoded, {"XX.WEST.MXZ": measure(encoded)[1]})
    encoded.lehmann("run", ranks=2, MODEL="1D_isotropic_prem", **KERNEL)
    positions = encoded.slice_points(0, 1)[0]
    north, east = np.radians([39, 23.8])
    centre = 6321 * np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    change = 0.02 * np.exp(-(((positions - centre) / 50) ** 2).sum(axis=-1))  # clear of the absorbing bottom
    predicted = np.sum(read_kernel(encoded, "beta") * change * point_volumes(positions))

    (encoded.data / "GLL").mkdir()
    actual = 0
    for sign in (1, -1):
        for name in ("rho", "vp", "vs"):
            values = encoded.slice_values(0, 1, name) * (1 + sign * change * (name == "vs"))
            with FortranFile(encoded.data / f"GLL/proc000000_reg1_{name}.bin", "w") as file:
                file.write_record(values.astype("f4"))
        encoded.lehmann("run", MODEL="gll_iso", MODEL_UNDER_GLL="1D_isotropic_prem")
        actual += sign * measure(encoded)[0] / 2
    assert predicted / actual == pytest.approx(1, abs=0.01)


def test_a_length_that_cannot_serve_is_named(encoded):
    write_adjoint_sources(encoded, {"XX.WEST.MXZ": (STEP * np.arange(STEPS), np.ones(STEPS))})
    for minutes in (0.1, 21):
        errors = encoded.lehmann("check", status=2, **KERNEL | {"STEADY_STATE_LENGTH_IN_MINUTES": minutes}).stderr
        assert "is no length for a steady state" in errors
    errors = encoded.lehmann("check", status=2, **KERNEL | {"SIMULATION_TYPE": 4}).stderr
    assert "needs adjoint sources that repeat themselves" in errors
    encoded.lehmann("run", SAVE_FORWARD="T", NSTEP=1000)
    assert "warning" not in encoded.lehmann("check", NSTEP=1000, **KERNEL).stderr
    warnings = encoded.lehmann("check", NSTEP=1000, **KERNEL | {"STEADY_STATE_LENGTH_IN_MINUTES": 7}).stderr
    assert "holds 8.750 periods of 48 s" in warnings
