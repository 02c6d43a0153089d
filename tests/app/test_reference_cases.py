"""Users' real run directories, and cases with reference seismograms. They are in ../shared, beside the checkout."""

import shutil
import sys
from pathlib import Path

import pytest
from driver import RunDirectory, call, program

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
