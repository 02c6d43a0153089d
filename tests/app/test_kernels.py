"""SAVE_FORWARD, and then SIMULATION_TYPE = 3."""

import shutil

import h5py
import numpy as np
import pytest
from driver import RADIUS_KM, REGION, TAUP_MODEL, RunDirectory, call, has_device, misfit, program
from kernels import TIMES, pulse, read_kernel, write_adjoint_sources
from scipy.io import FortranFile, netcdf_file

ISOTROPIC = ["rho", "alpha", "beta", "rhonotprime", "kappa", "mu", "bulk_c", "bulk_beta", "qmu"]
STATE = "proc000000_save_forward_arrays.bin"
SILENCE = (TIMES, 0 * TIMES)
VERTICAL = {"XX.WEST.MXN": SILENCE, "XX.WEST.MXE": SILENCE, "XX.WEST.MXZ": (TIMES, pulse(TIMES))}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Two slices of the small region, after the steps of a workflow. Tests only read it."""
    directory = RunDirectory(tmp_path_factory.mktemp("first"), REGION | {"NPROC_XI": 2, "SAVE_FORWARD": ".true."})
    for name in ("xmeshfem3D", "xspecfem3D"):
        call([program(name)], cwd=directory.path)
    shutil.rmtree(directory.output)
    write_adjoint_sources(directory, VERTICAL)
    directory.edit("Par_file", "SAVE_FORWARD = .true.", "SIMULATION_TYPE = 3")
    call([program("xspecfem3D")], cwd=directory.path)
    return directory


@pytest.fixture
def again(first, tmp_path):
    """A copy that is ready for its kernel run."""
    shutil.copytree(first.path, tmp_path / "again", ignore=shutil.ignore_patterns("*_reg?_*", "OUTPUT_FILES"))
    return RunDirectory(tmp_path / "again")


def assert_same_kernels(directory, reference, tolerance, names=ISOTROPIC, region=1):
    for name in names:
        assert misfit(read_kernel(directory, name, region), read_kernel(reference, name, region)) < tolerance, name


def distances(positions, latitude, longitude, depth):
    north, east = np.radians([latitude, longitude])
    direction = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return np.linalg.norm(positions - (RADIUS_KM - depth) * direction, axis=-1)


def test_a_kernel_run_writes_slices_and_logs_but_no_seismograms(first):
    for number in range(2):
        names = {file.name for file in first.databases.glob(f"proc{number:06}_reg*_kernel.bin")}
        assert names == {f"proc{number:06}_reg1_{name}_kernel.bin" for name in ISOTROPIC}
        assert first.slice_values(number, 1, "beta_kernel").shape == first.slice_points(number, 1)[1].shape
    kernels = {name: read_kernel(first, name) for name in ISOTROPIC}
    assert misfit(kernels["rhonotprime"] + kernels["kappa"] + kernels["mu"], kernels["rho"]) < 1e-4
    assert misfit(kernels["alpha"] + kernels["beta"], kernels["bulk_c"] + kernels["bulk_beta"]) < 1e-5

    assert not list(first.output.glob("*.sem.*"))
    assert (first.output / "timestamp_backward_and_adjoint000600").exists()
    assert (first.output / "output_solver.txt").read_text().strip().endswith("End of the simulation")
    assert first.record()["adjoint_steps"] > 0
    assert (first.databases / STATE).stat().st_size < 4096


def test_kernels_are_the_same_on_ranks_of_which_two_have_no_station(first, again):
    again.lehmann("run", ranks=3, SAVE_SEISMOGRAMS_IN_ADJOINT_RUN="T")
    assert_same_kernels(again, first, 1e-3)
    assert len(again.traces()) == 3


@pytest.mark.parametrize("backend", ["opencl", "cuda"])
def test_every_back_end_gives_the_kernels_of_the_cpu(first, again, backend):
    if not has_device(backend):
        pytest.skip(f"no {backend} device")
    again.lehmann("run", "--backend", backend)
    assert_same_kernels(again, first, 5e-3)


def test_a_prime_number_of_steps_gives_the_same_kernels_in_little_memory(tmp_path):
    generous, tight = (RunDirectory(tmp_path / name, REGION | {"NSTEP": 599}) for name in ("generous", "tight"))
    for directory, memory in ((generous, 0), (tight, 1e-3)):
        directory.lehmann("run", SAVE_FORWARD="T")
        write_adjoint_sources(directory, {"XX.WEST.MXZ": (TIMES[:599], pulse(TIMES[:599]))})
        directory.lehmann("run", SIMULATION_TYPE=3, KERNEL_MEMORY_IN_GB=memory, SAVE_SEISMOGRAMS_IN_ADJOINT_RUN="T")
        assert len(directory.trace("XX.WEST.MXZ")[0]) == 599
    assert tight.record()["adjoint_steps"] > 1.5 * generous.record()["adjoint_steps"]
    assert_same_kernels(tight, generous, 5e-3)
    assert (
        "does not hold one frame" in tight.lehmann("run", SIMULATION_TYPE=3, KERNEL_MEMORY_IN_GB=1e-6, status=2).stderr
    )


def test_a_source_may_have_another_band_letter_and_grid_and_one_component(first, again):
    times = np.arange(-20, 119, 0.4)
    write_adjoint_sources(again, {"XX.WEST.BXZ": (times, pulse(times))})
    again.lehmann("run")
    assert_same_kernels(again, first, 2e-3)


def test_times_that_count_from_zero_are_overruled_with_a_warning(first, again):
    write_adjoint_sources(again, {"XX.WEST.MXZ": (TIMES + 30, pulse(TIMES))})
    assert "XX.WEST.MXZ.adj: warning" in again.lehmann("run").stderr
    assert_same_kernels(again, first, 1e-5)


@pytest.mark.parametrize("values", [pulse(TIMES), np.c_[TIMES, pulse(TIMES)]], ids=["samples", "rows"])
def test_sources_may_come_from_asdf(first, again, values):
    write_adjoint_sources(again, {"XX.WEST.MXZ": SILENCE})
    with h5py.File(again.path / "SEM/adjoint.h5", "w") as file:
        file["AuxiliaryData/AdjointSources/XX_WEST_MXZ"] = values
    again.lehmann("run", READ_ADJSRC_ASDF="T")
    assert_same_kernels(again, first, 1e-5)


def test_every_bad_source_is_named_before_any_work(again):
    uneven = np.delete(TIMES, 300)
    traces = {"XX.WEST.BXZ": SILENCE, "XX.WEST.LXZ": SILENCE, "XX.MID.MXZ": (uneven, uneven), "XX.DEEP.MXZ": SILENCE}
    write_adjoint_sources(again, traces)
    (again.path / "SEM/XX.DEEP.MXZ.adj").unlink()
    before = again.files()
    for command, ranks in (("check", 1), ("run", 2)):
        errors = again.lehmann(command, ranks=ranks, status=2).stderr
        assert errors.count("SEM/XX.WEST.BXZ.adj: error: and SEM/XX.WEST.LXZ.adj are both component Z") == 1
        assert "SEM/XX.MID.MXZ.adj:301: error: time = 45.25 follows 44.75" in errors
        assert "DATA/STATIONS_ADJOINT:3: error: station XX.DEEP has no adjoint source in SEM" in errors
    assert again.files() == before


def test_sources_that_are_all_zero_draw_a_warning(again):
    write_adjoint_sources(again, {"XX.WEST.MXZ": SILENCE})
    assert "all adjoint sources are zero" in again.lehmann("run").stderr
    assert not read_kernel(again, "beta").any()


def test_a_stale_or_damaged_forward_state_is_refused_by_name(again):
    def refusal(**keys):
        errors = again.lehmann("run", status=2, **keys).stderr
        assert f"DATABASES_MPI/{STATE}: error: " in errors
        assert not again.output.exists()
        return errors

    assert "ATTENUATION was .true., and is now .false." in refusal(ATTENUATION="F")
    assert "NEX_XI was 16, and is now 20" in refusal(NEX_XI=20)
    again.edit("CMTSOLUTION", "depth: 60", "depth:\t60.0")
    again.lehmann("check", UNDO_ATTENUATION="T", NPROC_XI=3, ANISOTROPIC_KL="T")
    again.edit("CMTSOLUTION", "60.0", "61")
    assert "is stale: DATA/CMTSOLUTION was checksum" in refusal()

    state = again.databases / STATE
    whole = state.read_bytes()
    for damaged in (whole[:-9], whole[:39], b"", whole.replace(b"NSTEP = 600", b"NSTEP = 700")):
        state.write_bytes(damaged)
        assert "cut short or damaged" in refusal()
    state.unlink()
    assert "does not exist" in refusal()


def test_a_steady_state_needs_its_length(again):
    errors = again.lehmann("check", status=2, STEADY_STATE_KERNEL="T").stderr
    assert "error: STEADY_STATE_LENGTH_IN_MINUTES = " in errors


def test_the_anisotropic_sets_agree_with_each_other(tmp_path):
    directory = RunDirectory(tmp_path, REGION | {"SAVE_MESH_FILES": "T"})
    directory.lehmann("run", SAVE_FORWARD="T")
    write_adjoint_sources(directory, VERTICAL)
    directory.lehmann("run", SIMULATION_TYPE=3, ANISOTROPIC_KL="T")
    constants = read_kernel(directory, "cijkl").reshape(-1, 21).T
    by = np.zeros((6, 6, constants.shape[1]))
    by[np.triu_indices(6)] = constants
    by_density = read_kernel(directory, "rho").ravel()
    directory.lehmann("run", SIMULATION_TYPE=3, ANISOTROPIC_KL="T", SAVE_AZIMUTHAL_ANISO_KL_ONLY="T")

    rho, vpv, vph, vsv, vsh, eta = (
        directory.slice_values(0, 1, name).ravel() for name in ["rho", "vpv", "vph", "vsv", "vsh", "eta"]
    )
    a, c, ell, n = (rho * speed**2 for speed in (vph, vpv, vsv, vsh))
    f = eta * (a - 2 * ell)
    by_a, by_c, by_f = by[0, 0] + by[0, 1] + by[1, 1], by[2, 2], by[0, 2] + by[1, 2]
    by_l, by_n = by[3, 3] + by[4, 4], by[5, 5] - 2 * by[0, 1]
    alphav, alphah = 2 * c * by_c, 2 * a * (by_a + eta * by_f)
    bulk, mean_shear = c - 4 * ell / 3, (a + c - 2 * f + 5 * n + 6 * ell) / 15
    expected = {
        "alphav": alphav,
        "alphah": alphah,
        "betav": 2 * ell * (by_l - 2 * eta * by_f),
        "betah": 2 * n * by_n,
        "eta": f * by_f,
        "rho": a * by_a + c * by_c + n * by_n + ell * by_l + f * by_f + 1000 * rho * by_density,
        "bulk_c": bulk / c * alphav + bulk / (bulk + 4 * n / 3) * alphah,
        "Gc_prime": mean_shear * (by[4, 4] - by[3, 3]),
        "Gs_prime": -mean_shear * by[3, 4],
    }
    for name, values in expected.items():
        assert misfit(read_kernel(directory, name).ravel(), values) < 0.02, name


def test_the_mask_falls_to_zero_at_the_source_and_the_hessian_peaks_near_an_end_of_the_path(again):
    again.lehmann("run", SAVE_SOURCE_MASK="T", APPROXIMATE_HESS_KL="T", NPROC_XI=1)
    positions = again.slice_points(0, 1)[0]
    to_source, width = distances(positions, 39.5, 24.5, 60), RADIUS_KM * np.radians(10) / 16
    assert np.abs(again.slice_values(0, 1, "mask_source") + np.expm1(-((to_source / width) ** 2))).max() < 1e-3
    assert (
        np.minimum(to_source, distances(positions, 38, 22.5, 0)).flat[np.abs(read_kernel(again, "hess")).argmax()]
        < width
    )


def test_the_strain_hessians_are_the_kernels_of_the_sources_second_derivative(tmp_path):
    # Each of these would add a term to the kernels that is no product of strains.
    off = dict.fromkeys(["ATTENUATION", "ROTATION", "ABSORBING_CONDITIONS"], "F")
    directory = RunDirectory(tmp_path, REGION | off | {"MODEL": "1D_isotropic_prem", "SAVE_MESH_FILES": "T"})
    directory.lehmann("run", SAVE_FORWARD="T")
    x = (TIMES - 55) / 15
    write_adjoint_sources(directory, {"XX.WEST.MXZ": (TIMES, np.exp(-x * x))})

    def hessians(backend):
        directory.lehmann("run", "--backend", backend, SIMULATION_TYPE=3, APPROXIMATE_HESS_KL="T")
        values = [read_kernel(directory, f"hess_{name}") for name in ("rho", "kappa", "mu")]
        return np.array(values, float) / (1.6487e18 * 930.02)

    normal, bulk, shear = expected = hessians("cpu")
    for backend in filter(has_device, ["opencl", "cuda"]):
        assert misfit(hessians(backend), expected) < 5e-3
    write_adjoint_sources(directory, {"XX.WEST.MXZ": (TIMES, (4 * x * x - 2) / 15**2 * np.exp(-x * x))})
    directory.lehmann("run", SIMULATION_TYPE=3)

    rho, vp, vs = (directory.slice_values(0, 1, name) for name in ("rho", "vp", "vs"))
    kappa, mu = 1e18 * rho * (vp**2 - 4 / 3 * vs**2), 1e18 * rho * vs**2  # in Pa, times m³ per km³
    assert misfit(-kappa * bulk / 3, read_kernel(directory, "kappa").astype(float)) < 0.01
    assert misfit(-mu * (shear - 2 * normal + 2 * bulk / 9), read_kernel(directory, "mu").astype(float)) < 0.01


def read_boundary(directory, name, region=1):
    """The kernel for km of height and km² of area, and its points' positions in km and areas."""
    kernel, points = (
        np.concatenate([np.fromfile(file, "f4")[1:-1] for file in sorted(directory.databases.glob(pattern))])
        for pattern in (f"proc*_reg{region}_{name}_kernel.bin", f"proc*_reg{region}_{name}_points.bin")
    )
    points = points.reshape(len(kernel), 4).astype(float)
    return kernel / 1000, RADIUS_KM * points[:, :3], points[:, 3]


def test_the_moho_kernel_predicts_a_thinner_crust_on_any_number_of_ranks(tmp_path):
    keys = {
        "MODEL_FILE": "DATA/model.nd",
        "TOPOGRAPHY": "F",
        "ELLIPTICITY": "F",
        "NPROC_XI": 2,
        "SAVE_KERNELS_BOUNDARY": "T",
    }
    directory = RunDirectory(tmp_path, REGION | keys)
    write_adjoint_sources(directory, VERTICAL)

    def misfit_with(depth):
        (directory.data / "model.nd").write_text(TAUP_MODEL.replace("\n30 ", f"\n{depth} "))
        directory.lehmann("run", SAVE_FORWARD="T")
        return 0.25 * pulse(TIMES) @ directory.trace("XX.WEST.MXZ")[1]

    change = misfit_with(29.5) - misfit_with(30.5)
    misfit_with(30)
    directory.lehmann("run", SIMULATION_TYPE=3)
    kernel, positions, areas = read_boundary(directory, "moho")
    np.testing.assert_allclose(np.linalg.norm(positions, axis=1), RADIUS_KM - 30, atol=0.01)
    assert areas.sum() == pytest.approx(4 * np.arcsin(np.sin(np.radians(5)) ** 2) * (RADIUS_KM - 30) ** 2, rel=1e-4)
    # Seven eighths of this kernel cancel in the sum.
    assert kernel @ areas == pytest.approx(change, abs=0.01 * np.abs(kernel) @ areas)
    assert kernel @ areas / change == pytest.approx(1, abs=0.1)
    directory.lehmann("run", ranks=5, SIMULATION_TYPE=3)  # their parts end within columns
    assert misfit(read_boundary(directory, "moho")[0], kernel) < 1e-3


def test_a_regular_grid_samples_the_slices(again):
    (again.data / "kl_reg_grid.txt").write_text("# steps\n1 0.5\n6371 5\n6251.0\t1\n4000 10\n")
    again.lehmann("run", ranks=2, SAVE_REGULAR_KL="T", NPROC_XI=1)
    with FortranFile(again.databases / "proc000000_reg1_beta_kernel_regular.bin") as file:
        surface, middle, below = np.split(file.read_reals("f4"), np.cumsum([37 * 145, 181 * 721]))
    assert len(below) == 19 * 73
    assert not below.any()
    assert not middle.reshape(181, 721)[:, 70:].any()

    for name, depth, binary in (("regular", 0, surface), ("regular_2", 120, middle)):
        with netcdf_file(again.databases / f"kernels_{name}.nc", mmap=False) as file:
            values, latitudes = file.variables["beta_kernel"], file.variables["latitude"][:]
            assert values.dimensions == ("depth", "latitude", "longitude")
            assert list(file.variables["depth"][:]) == [depth]
            assert np.array_equal(np.nan_to_num(values[:]).ravel(), binary)
            assert np.abs(latitudes[np.isfinite(values[0]).any(axis=1)] - 40).max() <= 5
            assert {f"{kernel}_kernel" for kernel in ISOTROPIC} < file.variables.keys()

    # The centre of the chunk is a point of the mesh, where the elements that meet may differ.
    positions, kernel = again.slice_points(0, 1)[0], read_kernel(again, "beta")
    meeting = kernel[distances(positions, 40, 25, 0) < 0.01]
    assert np.abs(meeting / surface.reshape(37, 145)[26, 10] - 1).min() < 1e-3

    (again.data / "kl_reg_grid.txt").write_text("1 1\n6400 1\n6000\n")
    errors = again.lehmann("check", status=2, SAVE_REGULAR_KL="T").stderr
    assert "DATA/kl_reg_grid.txt:2: error: radius = 6400" in errors
    assert "DATA/kl_reg_grid.txt:3: error:" in errors


@pytest.mark.long
def test_both_cores_have_kernels_whatever_the_ranks(tmp_path):
    keys = {"NEX_XI": 16, "DT": 2, "NSTEP": 400, "GPU_MODE": "F"}
    one, four = (RunDirectory(tmp_path / name, keys) for name in ("one", "four"))
    times = np.arange(0, 750, 5.0)
    for directory, ranks in ((one, 1), (four, 4)):
        directory.edit("CMTSOLUTION", "depth: 60", "depth: 2800")
        directory.lehmann("run", SAVE_FORWARD="T")
        write_adjoint_sources(directory, {"XX.MID.LXZ": (times, pulse(times / 4 - 80))})
        directory.lehmann("run", ranks=ranks, SIMULATION_TYPE=3, SAVE_KERNELS_BOUNDARY="T")
    assert_same_kernels(four, one, 5e-3, ["rho", "alpha"], region=2)
    assert_same_kernels(four, one, 5e-3, ["rho", "alpha", "beta", "qmu"], region=3)
    for name, region, radius in (("d400", 1, 5971), ("d670", 1, 5701), ("CMB", 1, 3480), ("ICB", 2, 1221.5)):
        kernel, _, areas = read_boundary(one, name, region)
        assert areas.sum() == pytest.approx(4 * np.pi * radius**2, rel=5e-3)
        assert misfit(read_boundary(four, name, region)[0], kernel) < 5e-3
