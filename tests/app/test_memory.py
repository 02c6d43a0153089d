"""What `lehmann check` says of memory and of many ranks, and what a run does under a cap."""

import re
import resource

import numpy as np
import pytest
from driver import REGION, TAUP_MODEL, RunDirectory, call, has_device, overrides, program

UNITS = {"MB": 1e6, "GB": 1e9}
BRIEF = {"NSTEP": 8, "DT": 0.01, "GPU_MODE": "F"}
WIDE = (
    REGION | BRIEF | {"ANGULAR_WIDTH_XI_IN_DEGREES": 30, "NEX_XI": 96, "NEX_ETA": 32, "REGIONAL_MESH_CUTOFF_DEPTH": 670}
)
GLOBE = BRIEF | {"NEX_XI": 24, "ROTATION": "T", "OCEANS": "T"}
LATERAL = {"MODEL": "1D_transversely_isotropic_prem_ACM", "ELLIPTICITY": "T", "TOPOGRAPHY": "T"}
GRADIENT = {"SIMULATION_TYPE": 4, "NSTEP": 150, "DT": 0.5, "OBSERVED_PATH": "OBSERVED"}
CASES = {
    "region": WIDE,
    "region_3d": WIDE | LATERAL,
    "globe": GLOBE,
    "globe_3d": GLOBE | LATERAL,
    "region_kernels": WIDE | GRADIENT,
    "globe_kernels": GLOBE | GRADIENT | {"MODEL_FILE": "model.nd"},
    "region_3d_kernels": WIDE | LATERAL | GRADIENT | {"ANISOTROPIC_KL": "T", "APPROXIMATE_HESS_KL": "T"},
}
QUICK = {("region", "cpu", 1)}


def size_after(pattern, printed):
    found = re.search(pattern + r" ([\d.]+) ([MG]B)", printed)
    return float(found[1]) * UNITS[found[2]] if found else 0


def prepared(path, keys):
    directory = RunDirectory(path, keys)
    directory.edit("CMTSOLUTION", "half duration: 20", "half duration: 1")
    (path / "model.nd").write_text(TAUP_MODEL)
    (path / "OBSERVED").mkdir()
    times = np.linspace(-1000, 1000, 2001)
    np.savetxt(path / "OBSERVED/XX.MID.MXZ.ascii", np.c_[times, 1e-6 * np.sin(times / 20)])
    return directory


@pytest.mark.parametrize(
    ("case", "backend", "ranks"),
    [
        pytest.param(case, backend, ranks, marks=() if (case, backend, ranks) in QUICK else pytest.mark.long)
        for case in CASES
        for backend, ranks in [("cpu", 1), ("cpu", 3), ("opencl", 1), ("cuda", 1)]
    ],
)
def test_the_estimates_are_within_a_tenth_of_the_peaks(tmp_path, case, backend, ranks):
    if backend != "cpu" and not has_device(backend):
        pytest.skip(f"no {backend} device")
    directory = prepared(tmp_path, CASES[case])
    printed = directory.lehmann("check", ranks=ranks).stdout
    directory.lehmann("run", "--backend", backend, ranks=ranks)
    peaks = directory.record()["peak_memory_bytes"]
    frames = size_after("Kernels  take", printed)
    # Beside a device, the host's peak is mostly that of a driver and its compiler on so small a mesh.
    label, peak = ("On a CPU", peaks["host"]) if backend == "cpu" else ("On a GPU", peaks["device"])
    print(f"{size_after(label, printed) + frames:.4g} bytes for {peak:.4g}, of which frames {frames:.4g}")
    assert size_after(label, printed) + frames == pytest.approx(peak, rel=0.1)


def capped(directory, *arguments, status, room=400e6, **keys):
    """With so many bytes of heap and private mappings."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (int(room), int(room)))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    words = ["env", "OMP_NUM_THREADS=1", program(), *arguments, "--backend", "cpu", *overrides(keys)]
    return call(words, status=status, cwd=directory.path, preexec_fn=cap)


def test_a_run_beyond_a_ulimit_is_refused_before_it_allocates_and_the_advice_fits(tmp_path):
    directory = prepared(tmp_path, WIDE | {"NEX_XI": 256, "NEX_ETA": 256})
    assert "under this ulimit" in capped(directory, "check", status=0, room=100e6).stderr
    refusal = capped(directory, "run", status=2, room=100e6).stderr
    assert not directory.output.exists()
    nex = re.search(r"NEX 256 needs .* under this ulimit.*\n.*NEX_XI = (\d+)", refusal)[1]
    capped(directory, "run", status=0, room=100e6, NEX_XI=nex, NEX_ETA=nex)


@pytest.mark.parametrize(
    ("name", "limit", "keys"),
    [
        ("DATA/Par_file", 1 << 20, {}),
        ("DATA/CMTSOLUTION", 512 << 20, {}),
        ("DATA/STATIONS", 512 << 20, {}),
        ("history", 512 << 20, {"SOURCE_TIME_FUNCTION_FILE": "history"}),
        ("model.nd", 1 << 30, {"MODEL_FILE": "model.nd"}),
        ("heights", (1 << 29) + 2, {"TOPOGRAPHY": "T", "TOPOGRAPHY_FILE": "heights"}),
        ("windows", 512 << 20, GRADIENT | {"WINDOW_FILE": "windows"}),
        ("OBSERVED/XX.MID.MXZ.ascii", 1 << 30, GRADIENT),
        ("OBSERVED/XX.WEST.MXZ.sac", 1 << 30, GRADIENT),
        ("DATA/kl_reg_grid.txt", 1 << 20, GRADIENT | {"SAVE_REGULAR_KL": "T"}),
        ("NOISE_TOMOGRAPHY/S_squared", 1 << 30, {"NOISE_TOMOGRAPHY": 1}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_its_limit_is_refused_unread(tmp_path, name, limit, keys):
    directory = prepared(tmp_path, REGION)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with (tmp_path / name).open("ab") as file:
        file.truncate(limit + 1)  # sparse
    refusal = capped(directory, "run", status=2, **keys).stderr
    assert re.search(f"{name}: error: is {limit + 1} bytes long\n.*at most {limit} bytes", refusal)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"NSTEP": 2_000_000_000}, "at most 1e+08"),
        ({"NEX_XI": 2048, "ANGULAR_WIDTH_XI_IN_DEGREES": 0.1, "REGIONAL_MESH_CUTOFF": "F"}, "more than 8000 layers"),
        ({"NEX_XI": 2048, "NCHUNKS": 6, "SAVE_MESH_FILES": "T"}, "NPROC_XI and NPROC_ETA of at least"),
    ],
    ids=["steps", "layers", "slices"],
)
def test_a_size_past_its_limit_is_refused_before_it_is_allocated(region, keys, words):
    assert words in capped(region, "run", status=2, **keys).stderr


@pytest.mark.parametrize("name", ["STATIONS", "CMTSOLUTION"])
@pytest.mark.parametrize(("line", "count"), [(b"\n", 20_000_000), (b"x\n", 1_900_000)], ids=["blank", "junk"])
def test_a_flood_of_lines_is_refused_in_little_memory(region, name, line, count):
    (region.data / name).write_bytes(line * count)
    assert f"DATA/{name}" in capped(region, "check", status=2, room=200e6).stderr


def test_check_builds_parts_of_a_large_job_in_little_memory(region):
    printed = capped(region, "check", "--ranks", "6144", status=0, NCHUNKS=6, NEX_XI=256).stdout
    elements = int(re.search(r"Mesh +(\d+) elements", printed)[1])
    least, most, excess = re.search(r"built: (\d+) to (\d+) elements, and work of at most ([\d.]+)", printed).groups()
    assert int(least) < elements / 6144 < int(most)
    assert 1 <= float(excess) < 1.1
    assert 0 < int(re.search(r"efficiency of (\d+)%", printed)[1]) < 100
    for ranks in ("0", "2.5", "many"):
        assert "--ranks" in region.lehmann("check", "--ranks", ranks, status=2).stderr
