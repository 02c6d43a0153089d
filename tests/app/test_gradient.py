"""`lehmann gradient`, with observations that are the seismograms of a slower model."""

import shutil

import numpy as np
import obspy
import pytest
from driver import RADIUS_KM, REGION, TAUP_MODEL, RunDirectory, misfit, point_volumes
from kernels import read_kernel

KEYS = REGION | {"MODEL_FILE": "DATA/model.nd", "NSTEP": 800}
WINDOWS = (
    "# station, component, begin, end, weight\r\nXX.WEST Z 10 140\r\n\r\nXX.WEST\tt 20 150 2.5\r\nXX.DEEP R 0 130\r\n"
)
CRUST = {"alpha": 6, "beta": 3.5, "rho": 2.7, "qmu": 30}


def write_model(directory, **changes):
    """Changes the crust by these logarithms."""
    alpha, beta, rho, q = (value * np.exp(changes.get(name, 0)) for name, value in CRUST.items())
    (directory.data / "model.nd").write_text(TAUP_MODEL.replace("6 3.5 2.7 600 300", f"{alpha} {beta} {rho} 600 {q}"))


def read_table(directory):
    text = (directory.output / "misfit.txt").read_text()
    rows = [line.split() for line in text.splitlines() if not line.startswith("#")]
    return [" ".join(row[:2]) for row in rows], np.array([row[2:] for row in rows], float)


@pytest.fixture(scope="module")
def observed(tmp_path_factory):
    directory = RunDirectory(tmp_path_factory.mktemp("observed"), KEYS)
    write_model(directory, beta=-0.06, alpha=-0.03)
    directory.lehmann("run", OUTPUT_SEISMOS_SAC_BINARY="T", OUTPUT_SEISMOS_ASDF="T")
    return directory.output


@pytest.fixture
def trial(observed, tmp_path):
    directory = RunDirectory(tmp_path, KEYS)
    write_model(directory)
    shutil.copytree(observed, tmp_path / "OBSERVED", ignore=shutil.ignore_patterns("*.sac"))
    (directory.data / "WINDOWS").write_bytes(b"\xef\xbb\xbf" + WINDOWS.encode())
    return directory


def total_misfit(directory, **keys):
    directory.lehmann("gradient", "--misfit-only", **keys)
    return directory.record()["misfit"]


@pytest.mark.parametrize(
    ("kind", "names"), [("waveform", ["beta", "alpha", "rho", "qmu"]), ("traveltime", ["beta"]), ("phase", ["beta"])]
)
def test_the_kernels_predict_the_change_of_the_misfit(trial, kind, names):
    keys = {"MISFIT_TYPE": kind, "WINDOW_FILE": "DATA/WINDOWS"}
    trial.lehmann("gradient", **keys)
    positions = trial.slice_points(0, 1)[0]
    in_crust = np.linalg.norm(positions, axis=-1).mean(axis=(1, 2, 3)) > RADIUS_KM - 30
    predicted = {name: (read_kernel(trial, name) * point_volumes(positions))[in_crust].sum() for name in names}
    for name in names:
        step = 0.05 if name == "qmu" else 0.004
        misfits = []
        for sign in (1, -1):
            write_model(trial, **{name: sign * step})
            misfits.append(total_misfit(trial, **keys))
        assert (misfits[0] - misfits[1]) / (2 * step) / predicted[name] == pytest.approx(1, abs=0.01), name


def test_the_table_and_the_kernels_do_not_depend_on_the_ranks(trial):
    trial.lehmann("gradient", WINDOW_FILE="DATA/WINDOWS", MISFIT_TYPE="TravelTime")
    (names, numbers), kernel = read_table(trial), read_kernel(trial, "beta")
    assert names == ["XX.WEST Z", "XX.WEST T", "XX.DEEP R"]
    begin, end, weight, misfits, delay, correlation, _ = numbers.T
    assert (list(begin), list(end), list(weight)) == ([10, 20, 0], [140, 150, 130], [1, 2.5, 1])
    assert delay[1] > 0.1
    assert correlation.min() > 0.9
    assert misfits == pytest.approx(weight * delay**2 / 2, rel=0.01)
    assert trial.record()["misfit"] == pytest.approx(misfits.sum())

    trial.lehmann("gradient", ranks=3, WINDOW_FILE="DATA/WINDOWS", MISFIT_TYPE="traveltime")
    assert read_table(trial)[0] == names
    assert read_table(trial)[1] == pytest.approx(numbers, rel=1e-3, abs=2e-4)
    assert misfit(read_kernel(trial, "beta"), kernel) < 5e-3


def test_a_model_fits_its_own_rotated_seismograms_and_a_line_search_writes_no_kernels(trial):
    against_the_slower = total_misfit(trial, ROTATE_SEISMOGRAMS_RT="T")
    assert len(read_table(trial)[0]) == 9
    assert not trial.databases.exists()
    trial.output.rename(trial.path / "own")
    assert total_misfit(trial, OBSERVED_PATH="own", MISFIT_COMPONENTS="ZRTNE") < 1e-9 * against_the_slower


def test_sac_and_asdf_give_the_misfit_of_ascii(trial, observed):
    expected = total_misfit(trial)
    assert total_misfit(trial, OBSERVED_PATH=observed / "synthetic.h5") / expected == pytest.approx(1, rel=1e-4)

    # As an archive has them: with a location code, another rate and reference time, and the other byte order.
    (trial.path / "sac").mkdir()
    for trace in obspy.read(str(observed / "*.sac")):
        trace.interpolate(10, method="cubic")
        del trace.stats.sac
        name = f"XX.{trace.stats.station}.00.BH{trace.stats.channel[2]}.D.SAC"
        trace.write(str(trial.path / "sac" / name), format="SAC", byteorder=">")
    assert total_misfit(trial, OBSERVED_PATH="sac") / expected == pytest.approx(1, rel=5e-3)


def test_bad_windows_and_observations_are_all_named(trial):
    windows = "XX.NONE Z 0 50\nXX.MID Q 0 50\nXX.MID Z 50\nXX.MID Z 50 40\n"
    windows += "XX.MID T 0 900\nXX.DEEP Z 0 50\nXX.WEST Z 0 50 -1\n"
    (trial.data / "WINDOWS").write_text(windows)
    (trial.path / "OBSERVED/XX.DEEP.MXZ.sem.ascii").unlink()
    (trial.path / "OBSERVED/XX.WEST.MXZ.sem.ascii").rename(trial.path / "OBSERVED/XX.WEST.BHZ.sac")
    errors = trial.lehmann("gradient", WINDOW_FILE="DATA/WINDOWS", status=2).stderr
    for line in range(1, 8):
        assert errors.count(f"DATA/WINDOWS:{line}: error: ") == 1
    assert "OBSERVED/XX.WEST.BHZ.sac: error: is not a seismogram in SAC's binary format" in errors

    keys = {"MISFIT_TYPE": "envelope", "MISFIT_COMPONENTS": "ZZ", "MISFIT_LONGEST_PERIOD": 20}
    errors = trial.lehmann("gradient", status=2, **keys).stderr
    assert all(f"error: {key} = " in errors for key in keys)
    assert "leaves nothing to measure" in trial.lehmann("gradient", OBSERVED_PATH="DATA", status=2).stderr
    assert not trial.output.exists()
