"""A run that was stopped or killed goes on with the same command, and gives the result of an unbroken one."""

import os
import random
import re
import shutil
import signal
import time
import xml.etree.ElementTree as ElementTree

import h5py
import meshio
import numpy as np
import pytest
from driver import RunDirectory, has_device, misfit
from jobs import ALWAYS, INTERRUPTED, TINY, Job, checkpoint, results, run_part
from kernels import TIMES, pulse, read_kernel, write_adjoint_sources

MOVIES = {"MOVIE_SURFACE": "T", "MOVIE_VOLUME": "T", "MOVIE_VOLUME_TYPE": 2, "MOVIE_COARSE": "T", "HDUR_MOVIE": 1}
MOVIES |= {"NTSTEP_BETWEEN_FRAMES": 100, "SAVE_SEISMOGRAMS_STRAIN": "T"}
LONG = {"NSTEP": 4000}  # long enough for a signal to arrive


@pytest.fixture
def tiny(tmp_path):
    return RunDirectory(tmp_path / "broken", TINY)


@pytest.fixture
def whole(tmp_path):
    return RunDirectory(tmp_path / "whole", TINY)


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    directory = RunDirectory(tmp_path_factory.mktemp("long"), TINY | LONG)
    directory.lehmann("run")
    return directory


def prepare_adjoint(*directories, kernels=True):
    for directory in directories:
        if kernels:
            directory.lehmann("run", SAVE_FORWARD="T")
            shutil.rmtree(directory.output)
        write_adjoint_sources(directory, {"XX.WEST.MXZ": (TIMES, pulse(TIMES))})


@pytest.mark.parametrize("ranks", [1, 2])
def test_parts_give_the_bits_of_one_run_with_its_movies(tiny, whole, ranks):
    whole.lehmann("run", ranks=ranks, **MOVIES)
    for part in (1, 2, 3):
        assert not list(tiny.output.glob("*.sem.*"))
        run_part(tiny, part, 3, ranks=ranks, **MOVIES)
        assert (tiny.output / "output_solver.txt").read_text().endswith("End of the simulation\n")
        assert [file.name for file in tiny.databases.glob("*checkpoint*")] == ["checkpoint.bin"] * (part < 3)
    assert results(tiny) == results(whole)


@pytest.mark.parametrize("field", [3, pytest.param(4, marks=pytest.mark.long), 6])
def test_a_checkpoint_between_the_steps_of_a_frame_spoils_no_frame(tiny, whole, field):
    keys = MOVIES | {"MOVIE_VOLUME_TYPE": field, "NTSTEP_BETWEEN_FRAMES": 5, "MOVIE_START": 250, "MOVIE_STOP": 450}
    whole.lehmann("run", **keys)
    for part in (1, 2):
        run_part(tiny, part, 2, **keys)
    assert results(tiny) == results(whole)


def test_a_run_goes_on_with_other_ranks_and_back_ends(tiny, whole):
    keys = MOVIES | {"REGIONAL_MESH_CUTOFF": "F", "MOVIE_BOTTOM_KM": 100}  # with the fluid core
    whole.lehmann("run", **keys)
    backend = next((name for name in ("cuda", "opencl") if has_device(name)), "cpu")
    run_part(tiny, 1, 8, ranks=3, **keys)
    run_part(tiny, 3, 8, ranks=2, **keys)
    run_part(tiny, 13, 32, "run", "--backend", backend, **keys)
    run_part(tiny, 5, 8, ranks=3, **keys)
    tiny.lehmann("run", **keys)
    assert misfit(tiny.traces(), whole.traces()) < 1e-4

    frames = [entry.get("file") for entry in ElementTree.parse(tiny.databases / "movie_volume.pvd").iter("DataSet")]
    assert {name.rpartition(".")[2] for name in frames} == {"pvtu", "vtu"}
    assert all((tiny.databases / name).exists() for name in frames)
    last, expected = (meshio.read(directory.databases / frames[-1]).point_data for directory in (tiny, whole))
    assert misfit(last["strain_integral_ZZ"], expected["strain_integral_ZZ"]) < 1e-3


@pytest.mark.long
def test_a_checkpoint_has_the_same_layout_on_any_ranks(tiny, whole):
    def displacement(directory, ranks):
        run_part(directory, 1, 2, ranks=ranks)
        data = checkpoint(directory).read_bytes()
        index = data[np.frombuffer(data[-16:], "u8")[0] : -16].decode()
        start, size = map(int, re.search(r"array displacement 1 = (\d+) (\d+)", index).groups())
        return np.frombuffer(data[start : start + size], "f4").astype(float)

    assert misfit(displacement(tiny, 4), displacement(whole, 1)) < 1e-4


@pytest.mark.parametrize(
    "keys",
    [
        {"SIMULATION_TYPE": 2},
        {"SIMULATION_TYPE": 3, "APPROXIMATE_HESS_KL": "T"},
        {"SIMULATION_TYPE": 3, "KERNEL_MEMORY_IN_GB": 0.004},
    ],
    ids=["sources", "kernels", "replayed"],
)
def test_parts_of_an_adjoint_run_give_its_bits(tiny, whole, keys):
    prepare_adjoint(tiny, whole, kernels=keys["SIMULATION_TYPE"] == 3)
    whole.lehmann("run", **keys)
    for part in (1, 2, 3):
        run_part(tiny, part, 3, **keys)
    assert results(tiny) == results(whole) != {}


def test_adjoint_runs_go_on_with_other_ranks(tiny, whole):
    prepare_adjoint(tiny, whole)
    for kind in (2, 3):
        whole.lehmann("run", SIMULATION_TYPE=kind)
        run_part(tiny, 1, 2, ranks=3, SIMULATION_TYPE=kind)
        tiny.lehmann("run", ranks=2, SIMULATION_TYPE=kind)
    derivatives, expected = (np.loadtxt(directory.output / "src_frechet.000001") for directory in (tiny, whole))
    assert misfit(derivatives[:6], expected[:6]) < 1e-3
    for name in ("rho", "alpha", "beta", "qmu"):
        assert misfit(read_kernel(tiny, name), read_kernel(whole, name)) < 1e-3, name


def test_a_gradient_goes_on_only_with_the_same_observations(tiny, whole):
    tiny.lehmann("run", ATTENUATION="F")
    shutil.copytree(tiny.output, whole.path / "OBSERVED")
    tiny.output.rename(tiny.path / "OBSERVED")
    whole.lehmann("gradient", **MOVIES)
    run_part(tiny, 1, 2, "gradient", **MOVIES)

    trace = tiny.path / "OBSERVED/XX.WEST.MXZ.sem.ascii"
    original = trace.read_bytes()
    np.savetxt(trace, np.loadtxt(trace) * [1, 2])
    assert "is stale: the observed data was" in tiny.lehmann("gradient", status=2, **MOVIES).stderr
    trace.write_bytes(original)
    tiny.lehmann("gradient", **MOVIES)
    assert results(tiny) == results(whole)


def test_sigusr1_saves_and_sigterm_stops(tiny, long_run):
    with Job(tiny, "run", **LONG) as job:
        job.wait_for_line("Solving")
        job.process.send_signal(signal.SIGUSR1)
        job.wait_for_line("Saved")
        job.wait_for_line("Solving")
        job.process.send_signal(signal.SIGTERM)
        assert job.finish() == INTERRUPTED
    first, second = re.findall(r"Saved +at ([\d.]+)%", job.printed)
    assert 0 < float(first) < float(second) < 100
    assert "End of the simulation" not in (tiny.output / "output_solver.txt").read_text()
    assert not list(tiny.output.glob("error_message*"))
    assert (tiny.output / "stopped.txt").exists()
    assert f"Resumed  at {second}%" in tiny.lehmann("run", **LONG).stdout
    assert not (tiny.output / "stopped.txt").exists()
    assert results(tiny) == results(long_run)


def test_a_signal_to_one_rank_stops_all(tiny, long_run):
    with Job(tiny, "run", ranks=2, **LONG) as job:
        job.wait_for_line("Solving")
        os.kill(job.rank(1), signal.SIGTERM)
        assert job.finish() == INTERRUPTED
    assert "Resumed" in tiny.lehmann("run", **LONG).stdout
    assert misfit(tiny.traces(), long_run.traces()) < 1e-4


def test_sigterm_stops_an_adjoint_run_whatever_it_is_doing(tiny, whole):
    keys = {"SIMULATION_TYPE": 3, "KERNEL_MEMORY_IN_GB": 0.002}  # most of its steps are replays
    prepare_adjoint(tiny, whole)
    whole.lehmann("run", SIMULATION_TYPE=3)
    for line in ("Solving", "Adjoint", "Adjoint"):
        with Job(tiny, "run", **keys) as job:
            job.wait_for_line(line)
            job.process.send_signal(signal.SIGTERM)
            assert job.finish() == INTERRUPTED
    assert "Resumed" in tiny.lehmann("run", SIMULATION_TYPE=3).stdout
    assert results(tiny) == results(whole)


def test_a_wall_time_limit_stops_the_run_for_the_next_job(tiny, long_run):
    for _ in range(2):
        assert (
            "wall-time limit" in tiny.lehmann("run", status=INTERRUPTED, WALL_TIME_LIMIT_IN_MINUTES=1e-6, **LONG).stdout
        )
    assert "Resumed" in tiny.lehmann("run", WALL_TIME_LIMIT_IN_MINUTES=60, **LONG).stdout
    assert results(tiny) == results(long_run)


def test_a_limit_in_which_a_kernel_run_gains_nothing_ends_the_chain_of_jobs(tiny):
    prepare_adjoint(tiny)
    assert "too short" in tiny.lehmann("run", status=1, SIMULATION_TYPE=3, WALL_TIME_LIMIT_IN_MINUTES=1e-6).stderr
    assert not (tiny.output / "stopped.txt").exists()


def test_a_run_that_is_killed_at_20_moments_loses_nothing(tiny, whole):
    keys = MOVIES | {"OUTPUT_SEISMOS_HDF5": "T", "OUTPUT_SEISMOS_SAC_BINARY": "T"}
    whole.lehmann("run", **keys)
    expected, chance, reached = results(whole), random.Random(636), []
    unfinished = tiny.databases / ".checkpoint.bin.part"
    for moment in range(20):
        # Nearly all of such a run's time goes into writing checkpoints.
        with Job(tiny, "run", **keys, **ALWAYS) as job:
            if moment % 5 > 0:
                for _ in range(chance.randint(1, 6)):
                    job.wait_for_line("Saved")
            if moment % 5 == 1:
                job.wait_for(unfinished.exists)
            time.sleep(chance.uniform(0, 0.002 if moment % 5 > 0 else 0.1))
            job.process.kill()
            assert job.finish() == -signal.SIGKILL, job.printed
        resumed = re.findall(r"Resumed +at ([\d.]+)%", job.printed)
        assert all(float(part) >= max(reached, default=0) for part in resumed)
        reached += map(float, re.findall(r"Saved +at ([\d.]+)%", job.printed))
        assert results(tiny).items() <= expected.items()
    assert "Resumed" in tiny.lehmann("run", **keys).stdout
    assert results(tiny) == expected
    assert not list(tiny.path.rglob("*checkpoint*"))


def test_a_part_needs_the_one_before_it_and_is_not_done_twice(tiny):
    assert "checkpoint.bin: error: does not exist" in run_part(tiny, 2, 3, status=2).stderr
    assert "NUMBER_OF_THIS_RUN = 4 is out of range" in run_part(tiny, 4, 3, status=2).stderr
    assert tiny.files() == {}
    run_part(tiny, 1, 3)
    before = tiny.files()
    run_part(tiny, 1, 3)
    assert tiny.files() == before


def test_the_interval_between_flushes_changes_no_file(tiny, whole):
    formats = ["ASCII_TEXT", "SAC_ALPHANUM", "SAC_BINARY", "3D_ARRAY", "HDF5", "ASDF"]
    keys = {f"OUTPUT_SEISMOS_{name}": "T" for name in formats} | {"NSTEP": 250}
    whole.lehmann("run", NTSTEP_BETWEEN_OUTPUT_SEISMOS=5000000, **keys)
    for part in (1, 2):
        run_part(tiny, part, 2, NTSTEP_BETWEEN_OUTPUT_SEISMOS=100, **keys)
    assert results(tiny) == results(whole)
    assert tiny.traces().shape == (9, 250)
    with h5py.File(tiny.output / "synthetic.h5") as flushed, h5py.File(whole.output / "synthetic.h5") as unflushed:
        traces = [name for name in flushed["Waveforms/XX.WEST"] if name != "StationXML"]
        assert len(traces) == 3
        for name in traces:
            assert flushed["Waveforms/XX.WEST"][name].shape == (250,)
            np.testing.assert_array_equal(flushed["Waveforms/XX.WEST"][name], unflushed["Waveforms/XX.WEST"][name])
