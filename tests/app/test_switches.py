"""Each key does something or is said not to, and does the same on every back end."""

import numpy as np
import pytest
from driver import REGION, RunDirectory, has_device, misfit

SWITCHES = ["GRAVITY", "ATTENUATION", "ROTATION", "ELLIPTICITY", "TOPOGRAPHY", "OCEANS", "ABSORBING_CONDITIONS"]
PLAIN = REGION | dict.fromkeys(SWITCHES, "F")


def traces_with(path, backend="cpu", **keys):
    directory = RunDirectory(path, PLAIN)
    directory.lehmann("run", "--backend", backend, **keys)
    return directory.traces()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return traces_with(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize(
    "keys",
    [
        *({switch: "T"} for switch in SWITCHES),
        {"ATTENUATION": "T", "PARTIAL_PHYS_DISPERSION_ONLY": "T"},
        {"MODEL": "1D_iasp91"},
        {"NEX_XI": 24},
        {"GAMMA_ROTATION_AZIMUTH": 20},
        {"REGIONAL_MESH_CUTOFF_DEPTH": 400},
        {"USE_SINSQ_STF": "T"},
        {"USE_MONOCHROMATIC_CMT_SOURCE": "T"},
        {"RECEIVERS_CAN_BE_BURIED": "F"},
    ],
    ids=lambda keys: list(keys)[-1],
)
def test_a_key_of_the_physics_changes_the_seismograms(plain, tmp_path, keys):
    assert misfit(traces_with(tmp_path, **keys), plain) > 1e-4


@pytest.mark.parametrize(
    ("key", "value"),
    [("NTSTEP_BETWEEN_OUTPUT_SEISMOS", 100), ("EXACT_MASS_MATRIX_FOR_ROTATION", "T"), ("SPONGE_RADIUS_IN_DEGREES", 3)],
)
def test_a_key_without_effect_is_named_in_the_log(plain, tmp_path, key, value):
    np.testing.assert_array_equal(traces_with(tmp_path, **{key: value}), plain)
    assert key in (tmp_path / "OUTPUT_FILES/output_solver.txt").read_text()


@pytest.mark.parametrize("switch", SWITCHES)
@pytest.mark.parametrize("backend", ["opencl", "cuda"])
def test_a_switch_alone_acts_as_on_the_cpu_at_every_sample(tmp_path, backend, switch):
    if not has_device(backend):
        pytest.skip(f"no {backend} device")
    expected = traces_with(tmp_path / "cpu", **{switch: "T"})
    found = traces_with(tmp_path / backend, backend, **{switch: "T"})
    assert np.abs(found - expected).max() < 1e-4 * np.abs(expected).max()
