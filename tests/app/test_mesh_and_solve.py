"""The run in two steps, through the mesh file."""

import shutil

import h5py
import numpy as np
import pytest
from driver import TAUP_MODEL, RunDirectory, call, misfit, program


@pytest.mark.parametrize("mesh_ranks", [1, 3])
def test_the_peers_programs_give_the_bits_of_run(region, finished, mesh_ranks):
    call([program("xmeshfem3D")], ranks=mesh_ranks, cwd=region.path)
    mesher_log = (region.output / "output_mesher.txt").read_text()
    assert mesher_log.endswith("End of mesh generation\n")
    assert [file.name for file in region.databases.iterdir()] == ["mesh.h5"]
    call([program("xspecfem3D")], cwd=region.path)
    np.testing.assert_array_equal(region.traces(), finished.traces())
    assert (region.output / "output_mesher.txt").read_text() == mesher_log


def test_a_mesh_with_cores_relief_and_21_constants_is_read_on_other_ranks(region):
    keys = {"MODEL": "1D_ref_aic", "TOPOGRAPHY": "T", "ELLIPTICITY": "T", "REGIONAL_MESH_CUTOFF": "F", "NSTEP": 200}
    region.lehmann("run", ranks=2, **keys)
    direct = region.traces()
    region.lehmann("mesh", ranks=3, **keys)
    region.lehmann("solve", ranks=2, **keys)
    np.testing.assert_array_equal(region.traces(), direct)


def test_the_programs_and_the_mesh_may_be_copied_elsewhere(region, finished, tmp_path_factory):
    region.lehmann("mesh", LOCAL_PATH="my mesh")
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "run"
    shutil.copytree(region.path, elsewhere)
    shutil.copytree(program().parent, elsewhere / "bin", symlinks=True)
    shutil.rmtree(region.path / "my mesh")
    call(["bin/xspecfem3D", "--set", "LOCAL_PATH=my mesh"], ranks=2, cwd=elsewhere)
    assert misfit(RunDirectory(elsewhere).traces(), finished.traces()) < 5e-4


def test_the_mesh_serves_other_sources_records_and_physics(region):
    region.lehmann("mesh")
    region.edit("CMTSOLUTION", "depth: 60", "depth: 20")
    keys = {"NSTEP": 300, "ROTATION": "T", "ATTENUATION": "F", "ABSORBING_CONDITIONS": "F"}
    region.lehmann("solve", **keys)
    solved = region.traces()
    region.lehmann("run", **keys)
    np.testing.assert_array_equal(solved, region.traces())


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [("NEX_XI", 16, 20), ("CENTER_LATITUDE_IN_DEGREES", 40, 41), ("ELLIPTICITY", ".false.", ".true.")],
)
def test_a_mesh_of_other_settings_is_refused_by_name(region, key, old, new):
    region.lehmann("mesh")
    before = region.files()
    errors = region.lehmann("solve", status=2, **{key: new}).stderr
    assert errors.startswith("DATABASES_MPI/mesh.h5: error: is stale")
    assert f"{key} was {old}, and is now {new}" in errors
    assert region.files() == before


def test_a_mesh_of_a_changed_model_file_is_refused_by_name(region):
    (region.data / "own.nd").write_text(TAUP_MODEL)
    region.lehmann("mesh", MODEL_FILE="DATA/own.nd")
    region.edit("own.nd", "8 4.5 3.3", "8 4.5 3.4")
    assert "DATA/own.nd was checksum" in region.lehmann("solve", status=2, MODEL_FILE="DATA/own.nd").stderr


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-100])


def change_last_shape(path):
    with h5py.File(path, "r+") as file:
        file["shapes"][-1, 0] += 1e-9


def change_medium(path):
    with h5py.File(path, "r+") as file:
        file["medium_001"][0, 0] *= 2


def raise_version(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] += 1


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.unlink(), "does not exist"),
        (cut_short, "cannot be read"),
        (change_last_shape, "is damaged"),
        (change_medium, "is damaged"),
        (raise_version, "has format version 2"),
    ],
)
def test_a_harmed_mesh_is_refused_once_by_name(region, harm, message):
    region.lehmann("mesh")
    harm(region.databases / "mesh.h5")
    before = region.files()
    assert region.lehmann("solve", ranks=2, status=2).stderr.count(f"DATABASES_MPI/mesh.h5: error: {message}") == 1
    assert region.files() == before
