"""The three steps of a noise simulation, through their files. tests/adjoint/noise_test.cpp has the physics."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from driver import GLL_WEIGHTS, RADIUS_KM, RunDirectory, call, misfit, program
from kernels import read_kernel
from scipy.io import FortranFile

FIELD = "proc000000_noise_surface_movie.bin"
STEP_2 = {"NOISE_TOMOGRAPHY": 2, "SAVE_FORWARD": "T"}
STEP_3 = {"NOISE_TOMOGRAPHY": 3, "SIMULATION_TYPE": 3}
TRACE = "XX.NORTH.MXZ"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """After the commands of docs/noise.md. Tests only read it."""
    path = tmp_path_factory.mktemp("noise")
    script = re.search(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/noise.md").read_text(), re.S)[1]
    call(["env", f"PATH={program().parent}:{os.environ['PATH']}", "sh", "-ec", script], cwd=path)
    return RunDirectory(path)


@pytest.fixture
def copy(example, tmp_path):
    shutil.copytree(example.path, tmp_path, dirs_exist_ok=True)
    return RunDirectory(tmp_path)


def read_records(path):
    with FortranFile(path) as file:
        return np.array([file.read_reals("f4") for _ in range(6)], float)


def write_records(path, *records):
    with FortranFile(path, "w") as file:
        for record in records:
            file.write_record(np.asarray(record, "f4"))


def write_distribution(directory, slices=1, **values):
    (directory.path / "NOISE_TOMOGRAPHY/use_external_noise_distribution").write_text("1\n")
    for name, whole in values.items():
        for number, part in enumerate(np.array_split(whole, slices)):
            write_records(directory.databases / f"proc{number:06}_reg1_{name}_noise.bin", part)


def surface_of(directory):
    """The positions [km], areas [km²] and sigma of the surface's points."""
    radius, colatitude, longitude = read_records(directory.output / "mask_noise.bin")[:3]
    across = np.sin(colatitude)
    listed = RADIUS_KM * radius * np.array([across * np.cos(longitude), across * np.sin(longitude), np.cos(colatitude)])
    faces = len(radius) // 25
    top = directory.slice_points(0, 1)[0][:faces, -1]
    assert top.reshape(-1, 3) == pytest.approx(listed.T, abs=0.01)
    diagonals = np.cross(top[:, -1, -1] - top[:, 0, 0], top[:, -1, 0] - top[:, 0, -1])
    areas = np.linalg.norm(diagonals, axis=1)[:, None, None] / 8 * np.outer(GLL_WEIGHTS, GLL_WEIGHTS)
    sigma = read_kernel(directory, "sigma")
    assert not sigma[faces:].any()
    assert not sigma[:, :-1].any()
    return listed.T, areas.ravel(), sigma[:faces, -1].ravel().astype(float)


def test_the_example_shows_what_the_manual_says(example):
    times, values = example.trace(TRACE)
    assert times == pytest.approx(0.5 * np.arange(999))
    lags = times - 249.5
    for side in (-1, 1):
        branch = side * lags > 0
        assert np.average(lags[branch], weights=values[branch] ** 2) == pytest.approx(90 * side, abs=10)
    assert "Zero lag is at 249.5 s" in (example.output / "NOISE_SIMULATION.txt").read_text()
    positions, _, sigma = surface_of(example)
    assert np.degrees(np.arcsin(positions[sigma.argmax(), 2] / RADIUS_KM)) < 38.5


def test_sigma_predicts_what_a_distribution_does_on_other_ranks(example, copy):
    positions, areas, sigma = surface_of(example)
    change = np.exp(-(((positions - positions[sigma.argmax()]) / 150) ** 2).sum(axis=1))
    # Twice the direction is four times the strength.
    x, y, z = 2 * positions.T / np.linalg.norm(positions, axis=1)
    write_distribution(copy, 3, mask=(1 + change) / 4, normal_x=x, normal_y=y, normal_z=z)
    assert "is stale: the noise's distribution was not used" in copy.lehmann("check", status=2, **STEP_3).stderr
    copy.lehmann("run", ranks=2, **STEP_2)
    adjoint = np.loadtxt(copy.path / f"SEM/{TRACE}.adj")[:, 1]
    actual = 0.5 * adjoint @ (copy.trace(TRACE)[1] - example.trace(TRACE)[1])
    assert 6371 * (sigma * change) @ areas / actual == pytest.approx(1, abs=0.01)
    assert read_records(copy.output / "mask_noise.bin")[3] == pytest.approx((1 + change) / 4)


def test_a_distribution_on_other_points_makes_one_branch(copy):
    latitude, longitude = (grid.ravel() for grid in np.meshgrid(np.arange(30, 37.1, 0.5), np.arange(10, 40, 0.5)))
    ones = np.ones_like(latitude)
    points = copy.path / "NOISE_TOMOGRAPHY/mask_noise.bin"
    write_records(points, ones, np.radians(90 - latitude), np.radians(longitude), ones, ones, ones)
    write_distribution(copy, 2, mask=np.where(latitude < 37, longitude, 0))
    copy.lehmann("run", **STEP_2)
    _, colatitude, own_longitude, used = np.degrees(read_records(copy.output / "mask_noise.bin")[:4])
    expected = np.where(90 - colatitude < 36.75, own_longitude, 0)
    assert np.radians(used) == pytest.approx(expected, abs=0.251)
    values = copy.trace(TRACE)[1]
    assert np.linalg.norm(values[:400]) < 0.1 * np.linalg.norm(values[-400:])


def test_ranks_and_memory_do_not_change_the_results(example, copy):
    copy.lehmann("run", ranks=3, NOISE_TOMOGRAPHY=1)
    copy.lehmann("run", ranks=2, KERNEL_MEMORY_IN_GB=0.002, SAVE_SEISMOGRAMS_IN_ADJOINT_RUN="T", **STEP_3)
    assert misfit(copy.trace(TRACE)[1], example.trace(TRACE)[1]) < 1e-3
    for name in ("sigma", "beta"):
        assert misfit(*(read_kernel(directory, name).astype(float) for directory in (copy, example))) < 0.005


def test_each_step_goes_on_from_a_checkpoint_on_other_ranks(example, copy):
    shutil.rmtree(copy.databases)
    for keys in ({"NOISE_TOMOGRAPHY": 1}, STEP_2, STEP_3):
        assert "Saved" in copy.lehmann("run", NUMBER_OF_RUNS=2, **keys).stdout
        assert "Resumed" in copy.lehmann("run", ranks=2, NUMBER_OF_RUNS=2, NUMBER_OF_THIS_RUN=2, **keys).stdout
    assert misfit(copy.trace(TRACE)[1], example.trace(TRACE)[1]) < 1e-3
    for name in ("sigma", "beta"):
        assert misfit(*(read_kernel(directory, name).astype(float) for directory in (copy, example))) < 0.005


@pytest.mark.long
def test_a_gradient_against_half_the_correlation_is_half_that_of_its_energy(example, copy):
    (copy.path / "OBSERVED").mkdir()
    np.savetxt(copy.path / f"OBSERVED/{TRACE}.sem.ascii", example.trace(TRACE).T * [1, 0.5])
    copy.lehmann("gradient", NOISE_TOMOGRAPHY=2, MISFIT_COMPONENTS="Z")
    _, areas, sigma = surface_of(copy)
    # With chi = |s - s/2|² / 2, a change of m by the same share everywhere gives d chi / d ln m = 4 chi.
    assert 6371 * sigma @ areas / copy.record()["misfit"] == pytest.approx(4, rel=0.01)


def test_a_bad_generating_field_is_refused_by_name(copy):
    path = copy.databases / FIELD
    whole = path.read_bytes()

    def flipped(at):
        return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]

    for content in (whole[:-1], whole[:50], b"", whole + b"0", flipped(33), flipped(60), flipped(200)):
        path.write_bytes(content)
        assert f"{FIELD}: error: is cut short or damaged" in copy.lehmann("check", status=2, **STEP_2).stderr
    path.write_bytes(flipped(len(whole) - 100))
    before = copy.files()
    assert copy.lehmann("run", ranks=2, status=2, **STEP_2).stderr.count(f"{FIELD}: error: is damaged") == 1
    assert copy.files() == before
    path.write_bytes(whole)
    assert "is stale: GRAVITY was" in copy.lehmann("check", status=2, GRAVITY="F", **STEP_2).stderr
    copy.lehmann("check", MOVIE_SURFACE="T", USE_SINSQ_STF="T", **STEP_2)
    path.unlink()
    assert f"{FIELD}: error: does not exist" in copy.lehmann("check", status=2, **STEP_3).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("irec_main_noise", "2", "is stale: the main station was at 38.5 25"),
        ("irec_main_noise", "3", "irec_main_noise: error: 3 is no station's number"),
        ("irec_main_noise", "# main\nSOUTH", 'irec_main_noise:2: error: "SOUTH" is not a number'),
        ("nu_main", "1 0 0", "is stale: NOISE_TOMOGRAPHY/nu_main was 0 0 1, and is now 1 0 0"),
        ("nu_main", "0\n1", "nu_main: error: has 2 numbers"),
        ("nu_main", "0\n0\n0", "nu_main: error: has the length 0"),
        ("S_squared", "-9 0\n0 1\n9 0", "is stale: NOISE_TOMOGRAPHY/S_squared was"),
        ("S_squared", "-9 0\n0 0\n9 0", "S_squared: error: has no autocorrelation"),
        ("S_squared", "-9 0\n0 1e60\n9 0", "S_squared: error: has no autocorrelation"),
        ("S_squared", "-900 0\n0 1\n900 0", "S_squared: error: has no autocorrelation"),
        ("use_external_noise_distribution", "1", "mask_noise.bin: error: does not exist"),
    ],
)
def test_changed_or_bad_input_is_named(copy, name, text, message):
    (copy.path / "NOISE_TOMOGRAPHY" / name).write_text(text)
    assert message in copy.lehmann("check", status=2, **STEP_2).stderr


def test_bad_distributions_and_keys_are_named(copy):
    ones = np.ones(read_records(copy.output / "mask_noise.bin").shape[1])
    for values, message in (
        ({"mask": ones[1:]}, f"have {len(ones) - 1} values in all"),
        ({"mask": ones * np.nan}, "value 1 of record 1 is nan"),
        ({"mask": ones, "normal_x": ones[1:]}, f"normal_x_noise.bin: error: has {len(ones) - 1} values"),
        ({"normal_x": ones}, "normal_y_noise.bin: error"),
    ):
        write_distribution(copy, **values)
        assert message in copy.lehmann("check", status=2, **STEP_2).stderr
    assert "= 3 does not go with SIMULATION_TYPE = 1" in copy.lehmann("check", status=2, NOISE_TOMOGRAPHY=3).stderr


def test_files_as_users_save_them_and_stations_outside_the_mesh_change_nothing(copy):
    copy.edit("STATIONS", "SOUTH", "FAR XX -30 100 0 0\nSOUTH")
    for file in (copy.path / "NOISE_TOMOGRAPHY").iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b" ", b"\t").replace(b"\n", b" \r\n\r\n"))
    copy.lehmann("check", **STEP_3)
