"""Bad input ends with status 2 and harms nothing; any other failure ends all ranks with status 1."""

import os
import re
import shutil
import signal

import pytest
from driver import TAUP_MODEL, RunDirectory, call, program
from jobs import ALWAYS, TINY, Job


@pytest.fixture
def used(region, finished):
    """A directory with an earlier run's output, which the test must leave as it is."""
    shutil.copytree(finished.output, region.output)
    before = region.files()
    yield region
    assert region.files() == before


@pytest.mark.parametrize(("command", "ranks"), [("check", 1), ("run", 1), ("run", 3), ("mesh", 2), ("solve", 1)])
def test_every_error_is_listed_once(used, command, ranks):
    used.edit("Par_file", "NEX_XI = 16", "NEX_XI = many\nATENUATION = .true.")
    used.edit("CMTSOLUTION", "latitude: 39.5", "latitude: 139.5")
    used.edit("STATIONS", "38 22.5", "38 east")
    errors = used.lehmann(command, ranks=ranks, status=2, MOVIE_VOLUME="T", MOVIE_VOLUME_TYPE=10).stderr
    places = sorted(re.findall(r"(?m)^(\S+): error:", errors))
    assert places == ["--set", "DATA/CMTSOLUTION:5", "DATA/Par_file:8", "DATA/Par_file:9", "DATA/STATIONS:2"]


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_source_outside_the_mesh_is_named_with_its_line(used, command):
    used.edit("CMTSOLUTION", "longitude: 24.5", "longitude: 124.5")
    assert re.match(r"DATA/CMTSOLUTION:7: error: .*124.5.* outside the mesh", used.lehmann(command, status=2).stderr)


def test_input_that_only_the_solver_can_refuse_harms_nothing(used):
    (used.data / "lossy.nd").write_text(TAUP_MODEL.replace("2.7 600 300", "2.7 600 5"))
    assert used.lehmann("run", ranks=2, status=2, MODEL_FILE="DATA/lossy.nd").stderr.count("Q = 5 ") == 1


def test_an_empty_movie_box_is_refused(used):
    assert "holds no solid element" in used.lehmann("run", status=2, MOVIE_VOLUME="T", MOVIE_NORTH_DEG=0).stderr


def test_a_missing_device_is_listed_with_the_other_errors_and_with_what_exists(used):
    keys = {"GPU_MODE": "T", "GPU_DEVICE": "abacus"}
    errors = used.lehmann("run", status=2, NCHUNKS=4, **keys).stderr
    assert "NCHUNKS = 4" in errors
    assert re.search(r"no device here suits .*GPU_DEVICE = abacus\n +allowed: the CPU", errors)
    assert "abacus" in used.lehmann("run", ranks=2, status=2, **keys).stderr
    assert "abacus" in used.lehmann("check", **keys).stderr


def test_a_run_too_large_is_refused_with_what_would_fit(used):
    keys = {"NCHUNKS": 6, "NEX_XI": 2048}
    assert "NEX 2048 needs" in used.lehmann("check", **keys).stderr
    fitting = re.search(r"NEX 2048 needs .*\n.*NEX_XI = (\d+)", used.lehmann("run", status=2, **keys).stderr)[1]
    assert used.lehmann("check", NCHUNKS=6, NEX_XI=fitting).stderr == ""


@pytest.mark.parametrize("arguments", [["walk"], ["run", "--backend", "abacus"], ["run", "--set", "NEX_XI"], ["init"]])
def test_a_bad_command_line_is_bad_input(used, arguments):
    assert used.lehmann(*arguments, status=2).stderr


def test_a_missing_directory_is_named_and_not_made(tmp_path):
    assert "nowhere/DATA/Par_file" in call([program(), "run", tmp_path / "nowhere"], status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_failure_on_one_rank_ends_all_and_leaves_its_reason(region, finished, ranks):
    shutil.copytree(finished.output, region.output)
    (region.output / "timestamp_forward000500").unlink()
    (region.output / "timestamp_forward000500").mkdir()  # stops the root in the middle of the loop
    assert "timestamp_forward000500" in region.lehmann("run", ranks=ranks, status=1).stderr
    assert "timestamp_forward000500" in (region.output / "error_message000000.txt").read_text()
    assert "End of the simulation" not in (region.output / "output_solver.txt").read_text()
    assert not (region.output / "run.json").exists()


@pytest.mark.parametrize("failing", [[2], [0, 1, 2]])
def test_ranks_that_fail_on_their_own_end_the_job_with_one_message(tmp_path, failing):
    tiny = RunDirectory(tmp_path, TINY | {"MOVIE_SURFACE": "T", "NSTEP": 400_000})  # it would take minutes
    for rank in failing:
        (tiny.output / f"movie_surface/step000100_{rank}.vtu").mkdir(parents=True)
    with Job(tiny, "run", ranks=3, NTSTEP_BETWEEN_FRAMES=100) as job:
        assert job.finish() == 1
    ((rank, piece),) = re.findall(r"error on rank (\d): .*step000100_(\d)", job.printed)
    assert int(rank) == int(piece) in failing
    assert [file.name for file in tiny.output.glob("error_message*")] == [f"error_message00000{rank}.txt"]


def test_a_rank_that_is_killed_ends_the_job_which_goes_on_from_its_checkpoint(tmp_path):
    tiny = RunDirectory(tmp_path, TINY | {"NSTEP": 4000})
    with Job(tiny, "run", ranks=2, **ALWAYS) as job:
        job.wait_for_line("Saved")
        os.kill(job.rank(1), signal.SIGKILL)
        assert job.finish() != 0
    assert "Resumed" in tiny.lehmann("run").stdout


def test_an_instability_is_reported_once_with_its_place_and_never_saved(tmp_path):
    tiny = RunDirectory(tmp_path, TINY | {"TIME_STEP_FACTOR": 1.2})
    errors = tiny.lehmann("run", ranks=2, status=1, NUMBER_OF_RUNS=2).stderr
    (place,) = re.findall(r"unstable by t = .* near latitude (\S+), longitude (\S+) and a depth of (\d+) km", errors)
    latitude, longitude, depth = map(float, place)
    assert abs(latitude - 40) < 6
    assert abs(longitude - 25) < 8
    assert depth < 80
    assert "is too long there" in (tiny.output / "error_message000000.txt").read_text()
    assert not list(tiny.path.rglob("*checkpoint*"))
    assert not list(tiny.output.glob("*.sem.*"))
