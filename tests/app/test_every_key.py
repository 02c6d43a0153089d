"""Each key of the manual, changed once: the results change, or the user is told."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from driver import REGION, TAUP_MODEL, RunDirectory

MANUAL = (Path(__file__).parents[2] / "docs/keys.md").read_text(encoding="utf-8")
DEFAULTS = dict(re.findall(r"^\| `(\w+)` \| `?([^`|]*)`? \|", MANUAL, re.MULTILINE))
IGNORED = re.findall(r"^`(\w+)`[,.]$", MANUAL, re.MULTILINE)

SHORT = REGION | {"NSTEP": 120, "DT": 1, "NTSTEP_BETWEEN_OUTPUT_INFO": 50}
# Most keys count only beside some other.
SETTINGS = {
    "plain": SHORT,
    "options": SHORT
    | dict.fromkeys(["ROTATION", "TOPOGRAPHY", "ABSORB_USING_GLOBAL_SPONGE", "STF_IS_UCB_HEAVISIDE", "USE_LDDRK"], "T")
    | dict.fromkeys(["SAVE_ALL_SEISMOS_IN_ONE_FILE", "MOVIE_VOLUME", "SAVE_MESH_FILES"], "T")
    | {"SPONGE_RADIUS_IN_DEGREES": 30, "TAU": 40, "DT": 0, "NSTEP": 0, "RECORD_LENGTH_IN_MINUTES": 1.2}
    | {"MOVIE_WEST_DEG": 21, "MOVIE_EAST_DEG": 24, "MOVIE_SOUTH_DEG": 36, "MOVIE_NORTH_DEG": 39, "MOVIE_BOTTOM_KM": 60},
    "gradient": SHORT | {"SIMULATION_TYPE": 4},
}
# Where a step from the present value would be too small to show, or means nothing.
VALUES = {
    "NEX_XI": 24,
    "NEX_ETA": 24,
    "SHORTEST_PERIOD": 20,
    "NCHUNKS": 2,
    "REGIONAL_MESH_CUTOFF_DEPTH": 80,
    "MODEL": "1D_iasp91",
    "MODEL_FILE": "model.nd",
    "SOURCE_TIME_FUNCTION_FILE": "OBSERVED/XX.MID.MXZ.ascii",
    "DT": 0.5,
    "NSTEP": 100,
    "EVENT_NUMBER": 2,
    "HDUR_MOVIE": 10,
    "MOVIE_START": 150,
    "MOVIE_STOP": 150,
    "MOVIE_VOLUME_TYPE": 5,
    "MOVIE_TOP_KM": 30,
    "MOVIE_BOTTOM_KM": 20,
    "MOVIE_WEST_DEG": 23,
    "MOVIE_EAST_DEG": 28,
    "MOVIE_SOUTH_DEG": 38,
    "MOVIE_NORTH_DEG": 43,
    "MISFIT_TYPE": "traveltime",
    "MISFIT_COMPONENTS": "T",
    "MISFIT_SHORTEST_PERIOD": 40,
    "MISFIT_LONGEST_PERIOD": 90,
    "TIME_STEP_FACTOR": 0.8,
}
# These choose how a run is done, and must leave its results alone.
MEANS = {"KERNEL_MEMORY_IN_GB", "CHECKPOINT_INTERVAL_IN_MINUTES", "WALL_TIME_LIMIT_IN_MINUTES", "LOCAL_PATH"}
ELSEWHERE = re.compile("GPU_|DEVICE|CHECK_")  # device_choice_test.cpp and checking_test.cpp


def changed(key, present):
    present = str(present)
    if key in VALUES:
        return VALUES[key]
    if present in {"T", "F", ".true.", ".false."}:
        return "F" if present in {"T", ".true."} else "T"
    if re.fullmatch(r"-?[\d.]+", present):
        return int(1.3 * float(present)) + 1
    return "other"


def results(directory):
    """Of files that hold times or settings, only the names."""
    is_log = re.compile(r"output_|timestamp|run\.json|starttimeloop").match
    return {name: is_log(name.name) is None and data for name, data in directory.files().items()}


@pytest.mark.long
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_changed_key_changes_the_results_or_is_named(tmp_path, setting):
    keys = SETTINGS[setting]
    directory = RunDirectory(tmp_path, keys)
    (tmp_path / "model.nd").write_text(TAUP_MODEL)
    (tmp_path / "OBSERVED").mkdir()
    times = np.arange(-100.0, 300)
    np.savetxt(tmp_path / "OBSERVED/XX.MID.MXZ.ascii", np.c_[times, 1e-4 * np.sin(times / 9)])
    inputs = set(tmp_path.iterdir())

    def outcome(**change):
        for folder in set(tmp_path.iterdir()) - inputs:
            shutil.rmtree(folder)
        done = directory.lehmann("run", status=None, **change)
        assert done.returncode in (0, 2), done.stderr
        if done.returncode == 2:
            return None, []
        log = (directory.output / "output_solver.txt").read_text()
        listed = log.partition("no effect on this run:")[2].partition("\n\n")[0]
        return results(directory), re.findall(r"\w+", f"{listed} {done.stderr}") + re.findall(
            r"(\w+) has no effect", log
        )

    before, _ = outcome()
    assert before == outcome()[0]
    silent = set()
    for key in [key for key in [*DEFAULTS, *IGNORED] if not ELSEWHERE.search(key)]:
        after, named = outcome(**{key: changed(key, keys.get(key, DEFAULTS.get(key, "0")))})
        if after == before and key not in named:
            silent.add(key)
    assert silent - MEANS == set()
