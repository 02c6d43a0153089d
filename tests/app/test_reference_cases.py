"""Users' real run directories, and cases with reference seismograms. They are in ../shared, beside the checkout."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from driver import REGION, RunDirectory, call, program

SHARED = Path(__file__).resolve().parents[3] / "shared"
pytestmark = [pytest.mark.long, pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}")]


@pytest.mark.parametrize("name", sorted(path.name for path in SHARED.glob("real-inputs/*/")))
def test_a_real_run_directory_passes_check(tmp_path, name):
    directory = RunDirectory(tmp_path)
    shutil.copytree(SHARED / "real-inputs" / name / "DATA", directory.data)
    for folder in ("SEM", "NOISE_TOMOGRAPHY"):
        if (given := SHARED / "real-inputs" / name / folder).is_dir():
            shutil.copytree(given, tmp_path / folder)
    for model in (SHARED / "models").iterdir():
        (directory.data / model.name).symlink_to(model)
    assert directory.lehmann("check").stdout.endswith("The input has no errors.\n")


@pytest.mark.parametrize("case", ["regional-greece", "regional-iran", "prem-bolivia", "prem-vanuatu", "prem-rotating"])
def test_a_case_holds_at_nex_32(tmp_path, case):
    command = [SHARED / "tools/case.py", "run", case, 32, tmp_path, "--", program(), "run", "--backend", "auto"]
    assert call([sys.executable, *command]).stdout.endswith("holds\n")


@pytest.mark.parametrize(
    "model",
    [
        *["1D_isotropic_prem", "1D_transversely_isotropic_prem", "1D_ref", "1D_iasp91", "1D_ak135f_no_mud", "1D_1066a"],
        *["ishii", "s20rts", "s40rts_crust1.0", "s362ani", "s362ani_3DQ", "s29ea", "sgloberani_aniso", "PPM"],
    ],
)
def test_every_model_stays_bounded_with_every_switch_on(tmp_path, model):
    """The Himalaya, at the spacing of NEX 120, for an hour."""
    switches = dict.fromkeys(["ROTATION", "ELLIPTICITY", "TOPOGRAPHY", "OCEANS", "GRAVITY", "ATTENUATION"], "T")
    place = {"CENTER_LATITUDE_IN_DEGREES": 30, "CENTER_LONGITUDE_IN_DEGREES": 85}
    size = {"ANGULAR_WIDTH_XI_IN_DEGREES": 12, "ANGULAR_WIDTH_ETA_IN_DEGREES": 12, "DT": 2, "NSTEP": 1800}
    directory = RunDirectory(tmp_path, REGION | switches | place | size | {"MODEL": model})
    directory.edit("CMTSOLUTION", "latitude: 39.5\nlongitude: 24.5", "latitude: 29\nlongitude: 86")
    (directory.data / "STATIONS").write_text("TOP XX 31 84 0 0\n")
    for folder in (SHARED / "models").iterdir():
        (directory.data / folder.name).symlink_to(folder)
    directory.lehmann("run")
    accelerations = np.diff(directory.traces(), n=2)
    first, second, third = map(np.linalg.norm, np.array_split(accelerations, 3, axis=-1))
    assert first > second > third
