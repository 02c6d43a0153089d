"""Several events in one job: NUMBER_OF_SIMULTANEOUS_RUNS and `lehmann catalogue`."""

import shutil
import signal

import numpy as np
import pytest
from driver import CMTSOLUTION, STATIONS, RunDirectory, call, misfit, program
from jobs import INTERRUPTED, TINY, Job, results

DEPTHS = [60, 20, 45]


def source(depth, name="test"):
    return CMTSOLUTION.replace("depth: 60", f"depth: {depth}").replace("name: test", f"name: {name}")


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The traces of each event in a plain run, by its depth."""
    directory, traces = RunDirectory(tmp_path_factory.mktemp("alone"), TINY), {}
    for depth in DEPTHS:
        (directory.data / "CMTSOLUTION").write_text(source(depth))
        directory.lehmann("run")
        traces[depth] = directory.traces()
    return traces


@pytest.fixture
def job(tmp_path):
    """SPECFEM3D_GLOBE's layout for three simultaneous runs. The second has no stations of its own."""
    directory = RunDirectory(tmp_path, TINY | {"NUMBER_OF_SIMULTANEOUS_RUNS": 3})
    (directory.data / "CMTSOLUTION").unlink()
    directory.events = [RunDirectory(tmp_path / f"run{number:04}") for number in (1, 2, 3)]
    for event, depth in zip(directory.events, DEPTHS, strict=True):
        event.data.mkdir(parents=True)
        (event.data / "CMTSOLUTION").write_text(source(depth))
        if depth != DEPTHS[1]:
            (event.data / "STATIONS").write_text(STATIONS)
    return directory


@pytest.mark.parametrize(("ranks", "shares"), [(1, [1, 1, 1]), (4, [2, 1, 1])])
def test_simultaneous_runs_equal_runs_on_their_own(job, alone, ranks, shares):
    assert "3 of 3 are done" in job.lehmann("run", ranks=ranks).stdout
    assert [event.record()["ranks"] for event in job.events] == shares
    for event, depth, share in zip(job.events, DEPTHS, shares, strict=True):
        assert misfit(event.traces(), alone[depth]) <= (0 if share == 1 else 1e-4)
    assert not job.output.exists()
    assert not list(job.path.rglob("done.txt"))


def test_the_first_run_may_hold_the_par_file_and_the_mesh(job, alone):
    (job.data / "Par_file").rename(job.events[0].data / "Par_file")
    call([program("xmeshfem3D")], cwd=job.path)
    call([program("xspecfem3D")], ranks=3, cwd=job.path)
    assert list(job.path.rglob("mesh.h5")) == [job.events[0].databases / "mesh.h5"]
    np.testing.assert_array_equal(job.events[2].traces(), alone[DEPTHS[2]])


@pytest.mark.parametrize("ranks", [1, pytest.param(6, marks=pytest.mark.long)])
def test_a_bad_event_does_not_cost_the_others_which_are_not_run_again(job, alone, ranks):
    job.events[0].edit("CMTSOLUTION", "longitude: 24.5", "longitude: 124.5")
    job.events[1].output.write_text("a file in the folder's place")
    assert "run0001/DATA/CMTSOLUTION:7: error:" in job.lehmann("check", status=2).stderr
    done = job.lehmann("run", ranks=ranks, status=2)
    assert (
        done.stderr.count("run0001/DATA/CMTSOLUTION:7: error:") == done.stderr.count("run0002/OUTPUT_FILES: error") == 1
    )
    assert "1 of 3 are done" in done.stdout
    assert job.events[0].files() == {}
    assert misfit(job.events[2].traces(), alone[DEPTHS[2]]) < 1e-4

    record = job.events[2].record()
    job.events[0].edit("CMTSOLUTION", "longitude: 124.5", "longitude: 24.5")
    job.events[1].output.unlink()
    job.lehmann("run")
    assert job.events[2].record() == record
    np.testing.assert_array_equal(job.events[0].traces(), alone[DEPTHS[0]])


def test_an_event_that_fails_in_its_loop_leaves_the_mesh_to_the_next(job, alone):
    (job.events[0].output / "timestamp_forward000500").mkdir(parents=True)
    assert "run0001 has failed" in job.lehmann("run", status=1).stdout
    assert "timestamp_forward000500" in (job.events[0].output / "error_message000000.txt").read_text()
    np.testing.assert_array_equal(job.events[1].traces(), alone[DEPTHS[1]])


def test_settings_that_events_cannot_share_are_refused(job, tmp_path):
    assert "is the same folder for all events" in job.lehmann("run", status=2, LOCAL_TMP_PATH=tmp_path).stderr
    assert "a second event would write into" in job.lehmann("catalogue", ".", "run0001", "./run0001/", status=2).stderr
    assert job.lehmann("run", ranks=3, status=2, NEX_XI="many").stderr.count("NEX_XI") == 1
    (job.events[2].data / "Par_file").write_text("NEX_XI = 32\n")
    assert "run0003/DATA/Par_file: error: differs from DATA/Par_file" in job.lehmann("check", status=2).stderr


def test_a_file_of_events_gives_each_a_folder_and_only_changed_ones_run_again(tmp_path, alone):
    directory = RunDirectory(tmp_path, TINY)
    names = {"../a b": "%2E%2E%2Fa%20b", "too deep": "too%20deep", "third": "third"}
    text = "".join(source(depth, name) for depth, name in zip([60, 700, 45], names, strict=True))
    (tmp_path / "list").write_text(text)
    first, second, third = (RunDirectory(tmp_path / "events" / name) for name in names.values())
    assert directory.lehmann("catalogue", ".", "list", status=2).stderr.startswith("list:20: error: depth = 700")
    np.testing.assert_array_equal(first.traces(), alone[60])
    np.testing.assert_array_equal(third.traces(), alone[45])

    record = first.record()
    (tmp_path / "list").write_text(text.replace("depth: 700", "depth: 45"))
    assert directory.lehmann("catalogue", ".", "list").stdout.count("was done before") == 2
    np.testing.assert_array_equal(second.traces(), alone[45])
    directory.edit("STATIONS", "38 22.5", "38 23")
    assert "was done before" not in directory.lehmann("catalogue", ".", "list").stdout
    assert first.record() != record


def test_a_stopped_catalogue_goes_on_within_its_event(job, tmp_path_factory):
    keys, folders = {"NSTEP": 3000}, ["run0001", "run0002", "run0003"]
    whole = RunDirectory(tmp_path_factory.mktemp("whole") / "job")
    shutil.copytree(job.path, whole.path)
    whole.lehmann("catalogue", ".", *folders, **keys)
    with Job(job, "catalogue", ".", *folders, **keys) as running:
        running.wait_for_line("Event    run0002")
        running.wait_for_line("Solving")
        running.process.send_signal(signal.SIGTERM)
        assert running.finish() == INTERRUPTED
    assert "1 of 3 are done" in running.printed
    printed = job.lehmann("catalogue", ".", *folders, **keys).stdout
    assert printed.count("was done before") == printed.count("Resumed") == 1
    assert results(job) == results(whole)
