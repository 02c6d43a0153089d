"""Full disks, folders that cannot be written, and stored files that are stale or damaged: nothing is lost."""

import os
import random
import resource
import shutil
from pathlib import Path

import h5py
import pytest
from driver import RunDirectory, call, misfit, overrides, program
from jobs import ALWAYS, PATIENCE, TINY, checkpoint, results, run_part
from kernels import TIMES, pulse, read_kernel, write_adjoint_sources

CHECKPOINT, STATE = "DATABASES_MPI/checkpoint.bin", "DATABASES_MPI/proc000000_save_forward_arrays.bin"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    directory = RunDirectory(tmp_path_factory.mktemp("whole"), TINY)
    directory.lehmann("run")
    return results(directory)


@pytest.fixture
def tiny(tmp_path):
    return RunDirectory(tmp_path, TINY)


def run_on_full_disk(directory, command, file_bytes, status, **keys):
    """No file can grow beyond so many bytes."""
    return call(
        [program(), command, *overrides(keys)],
        status=status,
        cwd=directory.path,
        timeout=PATIENCE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes)),
    )


def test_a_checkpoint_that_does_not_fit_costs_neither_the_run_nor_the_last_one(tiny, whole):
    run_part(tiny, 1, 3)
    last = checkpoint(tiny).read_bytes()
    errors = run_on_full_disk(tiny, "run", len(last) // 2, 1, NUMBER_OF_RUNS=3, NUMBER_OF_THIS_RUN=2).stderr
    assert errors == f"error: cannot write {CHECKPOINT}: File too large\n"
    assert CHECKPOINT in (tiny.output / "error_message000000.txt").read_text()
    assert [file.read_bytes() for file in tiny.databases.iterdir()] == [last]

    assert "goes on without this checkpoint" in run_on_full_disk(tiny, "run", len(last) // 2, 0, **ALWAYS).stderr
    assert results(tiny) == whole
    assert not list(tiny.output.glob("error_message*"))


def test_results_that_do_not_fit_are_written_later_without_a_step(tiny, whole):
    run_part(tiny, 1, 100)
    run_part(tiny, 99, 100)
    assert ".sem.ascii" in run_on_full_disk(tiny, "run", 12000, 1, **ALWAYS).stderr
    assert results(tiny) == {}
    assert not list(tiny.path.rglob("*.part"))
    assert "Resumed  at 100.0%" in tiny.lehmann("run").stdout
    assert results(tiny) == whole


@pytest.mark.parametrize(
    ("command", "keys", "name"),
    [
        ("mesh", {}, "mesh.h5"),
        ("run", {"OUTPUT_SEISMOS_ASCII_TEXT": "F", "OUTPUT_SEISMOS_HDF5": "T"}, "seismograms.h5"),
        ("run", {"OUTPUT_SEISMOS_ASCII_TEXT": "F", "OUTPUT_SEISMOS_ASDF": "T"}, "synthetic.h5"),
        ("run", {"MOVIE_SURFACE": "T"}, ".vtu"),
        ("run", {"OUTPUT_SEISMOS_ASCII_TEXT": "F", "SAVE_MESH_FILES": "T"}, "mesh.vtu"),
    ],
)
def test_a_full_disk_leaves_the_earlier_files_as_they_were(tiny, command, keys, name):
    def large_files():
        return {path: data for path, data in tiny.files().items() if len(data) > 8000}

    tiny.lehmann(command, **keys)
    before = large_files()
    assert name in run_on_full_disk(tiny, command, 8000, 1, **keys).stderr
    assert large_files() == before != {}
    assert not list(tiny.path.rglob("*.part"))


@pytest.mark.parametrize(("folder", "keys"), [("OUTPUT_FILES", {}), ("DATABASES_MPI", {"NUMBER_OF_RUNS": 2})])
def test_a_folder_that_cannot_be_written_is_refused_before_the_first_step(tiny, folder, keys):
    if os.geteuid() == 0:  # whom no permission stops
        (tiny.path / folder).write_text("a file in its place")
    else:
        (tiny.path / folder).mkdir(0o555)
    before = tiny.files()
    assert tiny.lehmann("run", ranks=2, status=2, **keys).stderr.count(f"{folder}: error:") == 1
    assert tiny.files() == before


def test_a_folder_of_checkpoints_that_cannot_be_written_only_draws_a_warning(tiny):
    tiny.databases.write_text("a file in its place")
    assert "goes on without this checkpoint" in tiny.lehmann("run", ranks=2, **ALWAYS).stderr
    assert len(tiny.traces()) == 9


def harmed_copies(data, seed):
    """Cut short at either end and within, lengthened, and with one bit changed at either end and within."""
    chance = random.Random(seed)
    yield from (data[:length] for length in (0, 10, chance.randrange(len(data)), len(data) - 4))
    for place in (0, len(data) - 1, *chance.sample(range(len(data)), 4)):
        yield data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :]


@pytest.mark.parametrize("name", [CHECKPOINT, STATE])
def test_a_harmed_file_of_state_is_refused_by_name(tiny, name):
    keys = {"SIMULATION_TYPE": 3} if name == STATE else {}
    tiny.lehmann("run", SAVE_FORWARD="T") if name == STATE else run_part(tiny, 1, 2)
    write_adjoint_sources(tiny, {"XX.WEST.MXZ": (TIMES, pulse(TIMES))})
    for number, harmed in enumerate(harmed_copies((tiny.path / name).read_bytes(), 6)):
        (tiny.path / name).write_bytes(harmed)
        before = tiny.files()
        errors = tiny.lehmann("run", ranks=3 if number == 7 else 1, status=2, **keys).stderr
        assert errors.count(f"{name}: error:") == 1
        assert tiny.files() == before


def test_a_harmed_mesh_is_refused_by_name_unless_the_harm_is_to_padding(tiny, whole):
    tiny.lehmann("mesh")
    path = tiny.databases / "mesh.h5"
    data = path.read_bytes()
    in_structure = [data[:place] + b"\xff" + data[place + 1 :] for place in random.Random(7).sample(range(2048), 6)]
    for harmed in [*harmed_copies(data, 6), *in_structure]:
        path.write_bytes(harmed)
        done = call([program(), "solve"], status=None, cwd=tiny.path, timeout=PATIENCE)
        refused = done.returncode == 2 and "DATABASES_MPI/mesh.h5: error:" in done.stderr
        assert refused or (done.returncode == 0 and results(tiny) == whole), done.stderr


def test_hdf5_seismograms_have_a_version_their_settings_and_checksums(tiny):
    tiny.lehmann("run", OUTPUT_SEISMOS_HDF5="T", OUTPUT_SEISMOS_ASDF="T")
    with h5py.File(tiny.output / "seismograms.h5") as file:
        assert file.attrs["format_version"] == 1
        assert b"NEX_XI = 16\n" in file.attrs["recipe"]
        trace = file["MXZ"][1].tobytes()
    for name in ("seismograms.h5", "synthetic.h5"):
        data = (tiny.output / name).read_bytes()
        (tiny.output / name).write_bytes(data.replace(trace, trace[:1200] + b"\0\0\0\1" + trace[1204:]))
    with h5py.File(tiny.output / "seismograms.h5") as file, pytest.raises(OSError, match="filter"):
        file["MXZ"][1]
    shutil.move(tiny.output / "synthetic.h5", tiny.path / "observed.h5")
    assert "observed.h5: error:" in tiny.lehmann("gradient", status=2, OBSERVED_PATH="observed.h5").stderr


def test_a_stale_checkpoint_is_refused_with_what_has_changed(tiny, whole):
    run_part(tiny, 1, 2)
    before = tiny.files()
    for key, value in {"NSTEP": 700, "ATTENUATION": ".false.", "TIME_STEP_FACTOR": 0.5}.items():
        errors = tiny.lehmann("run", status=2, **{key: value}).stderr
        assert errors.startswith(f"{CHECKPOINT}: error: is stale:")
        assert f"{key} was " in errors
    for name, old, new in [("CMTSOLUTION", "depth: 60", "depth: 61"), ("STATIONS", "38 22.5", "38 22.6")]:
        tiny.edit(name, old, new)
        assert f"DATA/{name} was checksum" in tiny.lehmann("run", status=2).stderr
        tiny.edit(name, new, old)
    assert tiny.files() == before
    assert "Resumed" in tiny.lehmann("run", NTSTEP_BETWEEN_OUTPUT_INFO=7, OUTPUT_SEISMOS_SAC_BINARY="T").stdout
    assert whole.items() < results(tiny).items()


def test_the_mesh_and_the_forward_state_of_version_0_1_0_still_serve(tiny):
    tiny.lehmann("run")
    expected = tiny.traces()
    shutil.copytree(Path(__file__).with_name("version_0.1.0"), tiny.databases)
    tiny.lehmann("solve")
    assert misfit(tiny.traces(), expected) < 1e-5
    write_adjoint_sources(tiny, {"XX.WEST.MXZ": (TIMES, pulse(TIMES))})
    tiny.lehmann("solve", SIMULATION_TYPE=3)
    assert read_kernel(tiny, "beta").any()
