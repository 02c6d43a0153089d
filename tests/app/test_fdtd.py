"""`lehmann fdtd`, on one rank and on several."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from driver import call, has_device, misfit, program

SHELL = Path(__file__).resolve().parents[3] / "shared/cases/fdtd-shell/case.h5"
SHAPE = (45, 18, 23)


def write_case(path, **changes):
    """Bone across the borders of three ranks, in water."""
    rng = np.random.default_rng(0)
    labels = np.zeros(SHAPE, np.uint32)
    labels[9:34, 6:12, 7:20] = rng.random((25, 6, 13)) < 0.9
    arguments = {
        "MaterialMap": labels,
        "MaterialProperties": [[1000, 1500, 0, 0, 0], [1850, 2800, 1550, 46, 146]],
        "Frequency": 5e5,
        "SourceMap": (rng.random(SHAPE) < 0.01).astype(np.uint32),
        "SourceFunctions": rng.normal(size=(1, 20)),
        "SpatialStep": 4e-4,
        "DurationSimulation": 3e-6,
        "SensorMap": rng.random(SHAPE) < 0.01,
        **dict(zip(["Ox", "Oy", "Oz"], rng.normal(size=(3, *SHAPE)), strict=True)),
        "NDelta": 5,
        "DT": "None",
        "USE_SINGLE": True,
        "IntervalSnapshots": 1e-6,
        "SelRMSorPeak": 3,
        "SelMapsRMSPeakList": ["Pressure", "Vx"],
        "SelMapsSensorsList": np.array([b"Pressure", b"Vz"]),
        "DefaultGPUDeviceName": "Abacus",
    } | changes
    with h5py.File(path, "w") as file:
        for name, value in arguments.items():
            file.create_dataset(f"arguments/{name}", data=value, compression="gzip" if np.ndim(value) == 3 else None)
    return path


def fdtd(case, output, *words, **options):
    return call([program(), "fdtd", case, output, *words], **options)


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visit(lambda name: found.update({name: file[name][()]} if isinstance(file[name], h5py.Dataset) else {}))
    return found


def test_the_results_are_named_and_are_an_image_for_vtk(tmp_path):
    printed = fdtd(write_case(tmp_path / "case.h5"), tmp_path / "out.h5", "--backend", "cpu").stdout
    assert "bytes a cell" in printed
    with h5py.File(tmp_path / "out.h5") as file, h5py.File(tmp_path / "case.h5") as case:
        assert file.attrs["version"] == 1
        assert set(file) == {"sensors", "rms", "peak", "snapshots", "VTKHDF"}
        assert np.array_equal(file["sensors/cell_ijk"], np.argwhere(case["arguments/SensorMap"][()].T)[:, ::-1])
        assert file["sensors/Vz"].shape == (len(file["sensors/cell_ijk"]), (file.attrs["steps"] + 1) // 2)
        assert file["snapshots/V"].shape == (2, *SHAPE[:2])
        assert file["rms/Pressure"].shape == SHAPE
        assert file["rms/Pressure"].attrs["units"] == b"Pa"
        assert file["VTKHDF/PointData/peak_Vx"] == file["peak/Vx"]
        image = file["VTKHDF"].attrs
        far_corner = image["Direction"].reshape(3, 3) @ (image["WholeExtent"][1::2] * image["Spacing"])
        assert far_corner == pytest.approx((np.array(SHAPE) - 1) * 4e-4)


@pytest.mark.parametrize(
    "changes",
    [
        {"FreeSurface": True, "MomentSources": [[15.6, 9, 21, 1, 1, 2, 3, 4, 5, 6]], "USE_SINGLE": False},
        {"SPP_ZONES": 2, "SPP_VolumeFraction": np.random.default_rng(1).uniform(0.3, 1, SHAPE)},
        {
            "MaterialProperties": [[1000, 1500, 0, 0, 0], [1.2, 340, 0, 5, 0]],
            "ReflectorMask": np.eye(45, 414).reshape(SHAPE),
        },
    ],
    ids=["surface and moment", "superposition", "air in water"],
)
def test_three_ranks_give_the_same_numbers_as_one(tmp_path, changes):
    case = write_case(tmp_path / "case.h5", **changes)
    for ranks in 1, 3:
        fdtd(case, tmp_path / f"{ranks}.h5", "--backend", "cpu", "--final", ranks=ranks)
    one, three = datasets(tmp_path / "1.h5"), datasets(tmp_path / "3.h5")
    assert list(one) == list(three)
    assert one["sensors/Vz"].any()
    for name in one:
        assert np.array_equal(one[name], three[name]), name


def test_bad_input_is_told_once_and_costs_no_file(tmp_path):
    output = tmp_path / "out.h5"
    output.write_text("older results")
    labels = np.zeros(SHAPE)
    labels[44, 3, 4] = 2  # only the last rank reads it
    errors = fdtd(
        write_case(tmp_path / "case.h5", MaterialMap=labels), output, "--backend", "cpu", ranks=3, status=2
    ).stderr
    assert errors.count("case.h5: error: MaterialMap[44, 3, 4] = 2") == 1

    case = write_case(tmp_path / "case.h5")
    assert "Abacus" in fdtd(case, output, status=2).stderr
    assert "both the case and the output" in fdtd(case, case, status=2).stderr
    assert "cannot write" in fdtd(case, tmp_path / "nowhere/out.h5", status=2).stderr
    assert "cannot be read" in fdtd(output, tmp_path / "other.h5", status=2).stderr
    assert "is it NDelta?" in fdtd(write_case(case, Ndelta=3), output, status=2).stderr
    assert output.read_text() == "older results"
    assert {path.name for path in tmp_path.iterdir()} == {"case.h5", "out.h5"}


@pytest.mark.skipif(not SHELL.exists(), reason="needs ../shared")
@pytest.mark.parametrize("backend", ["cpu", "cuda", pytest.param("opencl", marks=pytest.mark.long)])
def test_the_shell_matches_babelviscofdtd(tmp_path, backend):
    if backend != "cpu" and not has_device(backend):
        pytest.skip("no such device")
    fdtd(SHELL, tmp_path / "out.h5", "--backend", backend, "--final")
    with h5py.File(tmp_path / "out.h5") as ours:
        for name, theirs in datasets(SHELL).items():
            volume, _, axis = name.partition("/plane_")
            if axis or name.startswith("sensors"):
                values = ours[volume][()].take(48, "ijk".index(axis)) if axis else ours[name][()]
                assert misfit(values, theirs) < 2e-3, name
