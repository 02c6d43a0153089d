"""What each command prints and writes when all is well."""

import os
import pty
import re
import subprocess

import pytest
from driver import RunDirectory, call, program


def test_init_writes_a_directory_that_runs(tmp_path):
    directory = RunDirectory(tmp_path / "a new 'run'")
    call([program(), "init", directory.path])
    call([program(), "run", "--set", "RECORD_LENGTH_IN_MINUTES=1", directory.path])
    stations = [line for line in (directory.data / "STATIONS").read_text().splitlines() if not line.startswith("#")]
    assert len(directory.traces()) == 3 * len(stations)
    assert "exists already" in call([program(), "init", directory.path], status=2).stderr


def test_version_and_help(finished):
    assert call([program(), "--version"]).stdout == f"lehmann {finished.record()['version']}\n"
    usage = call([program(), "--help"]).stdout
    assert all(f"  {command} " in usage for command in ("init", "check", "run", "mesh", "solve", "devices"))
    assert call([program()], status=2).stderr == usage


def listed_commands(group=()):
    """Each command that the help names, as its words."""
    usage = call([program(), *group, "--help"]).stdout
    if "COMMAND --help" not in usage:
        return [(group, usage)]
    return [found for name in re.findall(r"(?m)^  (\w+)", usage) for found in listed_commands((*group, name))]


def test_every_command_explains_every_word_that_it_takes():
    found = dict(listed_commands())
    assert {("run",), ("field", "smooth"), ("xspecfem3D",), ("xsmooth_sem",)} <= set(found)
    assert "--misfit-only" in found["gradient",]
    for words, usage in found.items():
        assert " ".join(words) in usage
        for entry in re.findall(r"(?m)^  [-A-Z].*(?:\n {10,}.*)?", usage):
            assert re.search(r"\s\w*[a-z]+\b.* \w", entry), f"{words}: {entry}"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("gradeint", 'lehmann: error: "gradeint" is not a command: is it gradient?'),
        ("field smoth 1 2", 'lehmann field: error: "smoth" is not a command: is it smooth?'),
        ("walk", '"walk" is not a command\n    allowed: init, check,'),
        ("run --bakend cpu", 'lehmann run: error: "--bakend" is not an option: is it --backend?'),
        ("field clip --sufix=_a", '"--sufix" is not an option: is it --suffix?'),
        ("--verison", "is it --version?"),
        ("check --set NEX_IX=16", "is it NEX_XI?"),
    ],
)
def test_a_slip_gets_the_nearest_right_word(region, words, message):
    assert message in call([program(), *words.split()], cwd=region.path, status=2).stderr


def test_devices_lists_every_back_end():
    lines = call([program(), "devices"]).stdout.splitlines()
    assert {re.match(r"\w+", line)[0] for line in lines} == {"cpu", "cuda", "opencl"}


def test_run_json_describes_the_run(finished):
    record = finished.record()
    assert (record["format_version"], record["backend"], record["ranks"]) == (1, "cpu", 1)
    assert record["device"].startswith("CPU")
    assert 75 * record["elements"] <= record["element_points"] <= 125 * record["elements"]
    assert record["steps"] * record["time_step_s"] > 600 * 0.25
    assert record["valid_periods_s"][0] == pytest.approx(10 * 111.195 / (16 * 2.25), rel=1e-4)
    seconds, memory = record["seconds"], record["peak_memory_bytes"]
    assert 0 < seconds["mesh"] + seconds["loop"] < seconds["total"]
    element_steps = record["steps"] * record["element_points"] / 125
    assert record["ns_per_element_step"] == pytest.approx(1e9 * seconds["loop"] / element_steps)
    assert memory["host"] > memory["device"] > 4 * record["element_points"]
    settings = record["settings"]
    assert (settings["NEX_ETA"], settings["DT"], settings["GRAVITY"]) == (16, 0.25, True)
    assert "MOVIE_COARSE" not in settings


def test_logs_have_the_lines_that_scripts_look_for(finished):
    mesher = (finished.output / "output_mesher.txt").read_text()
    assert f" total number of elements in all slices: {finished.record()['elements']}\n" in mesher
    assert mesher.endswith(" End of mesh generation\n")
    solver = (finished.output / "output_solver.txt").read_text()
    assert " number of time steps: 600\n" in solver
    assert re.findall(r"Time step # (\d+)", solver) == ["5", "500", "600"]
    assert solver.endswith(" End of the simulation\n")
    largest = float(re.findall(r"Max norm .* = (\S+)", solver)[1])
    assert abs(finished.trace("XX.WEST.MXZ")[1][499]) < largest < 1
    for name in ("timestamp_forward000600", "addressing.txt", "output_list_stations.txt", "STATIONS_FILTERED"):
        assert (finished.output / name).is_file()


def test_a_batch_log_gets_plain_lines(finished):
    assert re.findall(r"(?m)^Solving +(\d)\d%, .* left$", finished.printed) == list("123456789")
    assert "\x1b" not in finished.printed


def test_a_terminal_gets_a_bar(region):
    screen, terminal = pty.openpty()
    command = [program(), "run", "--set", "NSTEP=6000"]
    with subprocess.Popen(command, cwd=region.path, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\rSolving +\[=* *\] +\d+%, .* left", shown):
            shown += os.read(screen, 1000)  # fails if the program ends first
        process.terminate()
    os.close(screen)
    assert b"\nSolving" not in shown


def test_check_foresees_the_run_and_writes_nothing(region):
    keys = {"NEX_XI": 24, "NSTEP": 5, "DT": 0.01, "REGIONAL_MESH_CUTOFF_DEPTH": 670, "ANGULAR_WIDTH_XI_IN_DEGREES": 20}
    region.edit("CMTSOLUTION", "half duration: 20", "half duration: 1")
    printed = region.lehmann("check", **keys).stdout
    assert not region.files()
    region.lehmann("run", **keys)
    record = region.record()
    elements, steps = map(int, re.search(r"(\d+) elements; about (\d+) steps", printed).groups())
    assert elements == record["elements"]
    assert steps == pytest.approx(record["steps"], rel=0.3)
    assert f"valid from {record['valid_periods_s'][0]:.1f} to" in printed


def test_a_station_outside_the_mesh_is_dropped_with_a_warning(region, finished):
    region.edit("STATIONS", "WEST", "FAR XX -30 100 0 0\nWEST")
    assert "DATA/STATIONS:2: warning: station XX.FAR is outside the mesh" in region.lehmann("run").stderr
    assert "XX.FAR is outside" in (region.output / "output_solver.txt").read_text()
    assert (region.traces() == finished.traces()).all()
