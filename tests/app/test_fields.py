"""`lehmann field`, SPECFEM3D_GLOBE's programs for the same jobs, and MODEL = gll."""

import shutil

import h5py
import numpy as np
import pytest
from driver import RADIUS_KM, REGION, RunDirectory, call, misfit, program
from scipy.io import FortranFile

SLICES = 2
SLICED = REGION | {"NPROC_XI": SLICES, "SAVE_MESH_FILES": ".true.", "NSTEP": 400}
ON_PREM = {"MODEL": "gll", "MODEL_UNDER_GLL": "1D_transversely_isotropic_prem"}
TISO = ["rho", "vpv", "vph", "vsv", "vsh", "eta"]


def read(folder, name):
    """All slices as [element, k, j, i]."""
    parts = [np.fromfile(file, "f4")[1:-1] for file in sorted(folder.glob(f"proc*_reg1_{name}.bin"))]
    return np.concatenate(parts).reshape(-1, 5, 5, 5)


@pytest.fixture(scope="module")
def meshed(tmp_path_factory):
    """Tests only read it."""
    directory = RunDirectory(tmp_path_factory.mktemp("meshed"), SLICED)
    directory.lehmann("mesh")
    parts = [directory.slice_points(number, 1)[0] for number in range(SLICES)]
    directory.points = np.concatenate(parts)
    directory.depth = RADIUS_KM - np.linalg.norm(directory.points, axis=-1)

    def write(folder, **fields):
        folder.mkdir(parents=True, exist_ok=True)
        for name, values in fields.items():
            values = np.broadcast_to(values, directory.depth.shape).astype("f4")
            for number, part in enumerate(np.split(values, [len(parts[0])])):
                with FortranFile(folder / f"proc{number:06}_reg1_{name}.bin", "w") as file:
                    file.write_record(part)

    directory.write = write
    return directory


@pytest.fixture
def run(meshed, tmp_path):
    """Runs a command line in an empty folder, but for the mesh in DATABASES_MPI."""
    (tmp_path / "DATABASES_MPI").symlink_to(meshed.databases)

    def run(line, **options):
        name, *words = line.split()
        return call([program(name), *words], cwd=tmp_path, **options)

    return run


def test_arithmetic_point_by_point(meshed, run, tmp_path):
    a, b = np.random.default_rng(1).uniform(0.5, 2, (2, *meshed.depth.shape)).astype("f4")
    meshed.write(tmp_path / "a", k=a, mask_source=b, hess_kernel=-b)
    meshed.write(tmp_path / "b", k=b)
    (tmp_path / "list").write_text("a\nb\n\na\n")
    run("xcombine_sem k list out", ranks=3)
    run("xclip_sem -1e-3 1 k a out")
    run("xdifference_sem k a b out")
    run("xaddition_sem k a b out 1")
    run("lehmann field sum k out a b --suffix _sum")
    run("lehmann field mask k a out --suffix _masked")
    run("lehmann field precondition k b out --from a --water-level 0.1 --suffix _scaled")
    run("lehmann field update 0.02 k a k b out --suffix _next")
    expected = {
        "k": 2 * a + b,
        "k_clip": np.minimum(a, 1),
        "k_diff": a - b,
        "k_diff_relative": (a - b) / b,
        "k_add": a + b,
        "k_sum": a + b,
        "k_masked": a * b,
        "k_scaled": b / (b / b.max() + 0.1),
        "k_next": a * np.exp(-0.02 * b / b.max()),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(read(tmp_path / "out", name), values, rtol=1e-6, err_msg=name)


def test_dot_product_is_an_integral(meshed, run, tmp_path):
    meshed.write(tmp_path / "in", one=1, radius=RADIUS_KM - meshed.depth)
    solid_angle = 4 * np.arcsin(np.sin(np.radians(5)) ** 2)
    expected = solid_angle * (RADIUS_KM**4 - (RADIUS_KM - 220) ** 4) / 4
    assert float(run("lehmann field dot one in in --with radius").stdout) == pytest.approx(expected, rel=1e-4)


def test_smoothing_is_the_same_on_any_number_of_ranks(meshed, run, tmp_path):
    offsets = meshed.points - meshed.points.mean(axis=(0, 1, 2, 3))
    wave = np.cos(offsets @ [-np.sin(np.radians(25)), np.cos(np.radians(25)), 0] / 100)
    meshed.write(tmp_path / "in", k=wave)
    run("lehmann field smooth 60 0 k in one --backend cpu")
    run("xsmooth_sem 60 0 k in/ three/ .false", ranks=3)
    assert np.array_equal(read(tmp_path / "one", "k"), read(tmp_path / "three", "k_smooth"))
    run("xsmooth_laplacian_sem 60 30 k in/ laplacian/ .false")
    inner = np.linalg.norm(offsets, axis=-1) < 200
    assert misfit(read(tmp_path / "one", "k")[inner], np.exp(-(0.6**2) / 2) * wave[inner]) < 0.01
    assert misfit(read(tmp_path / "laplacian", "k_smooth")[inner], wave[inner] / (1 + 0.6**2) ** 2) < 0.1


def test_model_update_as_the_peer_does_it(meshed, run, tmp_path):
    (tmp_path / "topo").symlink_to(meshed.databases)
    (tmp_path / "INPUT_MODEL").symlink_to(meshed.databases)
    shear = 1e-9 * np.exp(-meshed.depth / 100)
    kernels = {"bulk_c": 0, "bulk_betav": shear, "bulk_betah": shear, "eta": -shear}
    meshed.write(tmp_path / "INPUT_KERNELS/event", **{f"{name}_kernel": k for name, k in kernels.items()})
    (tmp_path / "kernels_list.txt").write_text("event\n")
    run("xsum_kernels")
    run(
        f"lehmann field sum {','.join(f'{name}_kernel' for name in kernels)} INPUT_GRADIENT OUTPUT_SUM --suffix _smooth"
    )
    run("xadd_model_tiso 0.01")
    old = {name: read(meshed.databases, name) for name in TISO}
    new = {name: read(tmp_path / "OUTPUT_MODEL", f"{name}_new") for name in TISO}
    change = -0.01 * shear / shear[abs(meshed.depth - 75) <= 25].max()
    for name, share in {"vsv": 1, "vsh": 1, "eta": -1, "rho": 0.33}.items():
        np.testing.assert_allclose(np.log(new[name] / old[name]), share * change, atol=1e-6)
    np.testing.assert_allclose(*(m["vph"] ** 2 - 4 / 3 * m["vsh"] ** 2 for m in (new, old)), rtol=1e-5)


def test_conjugate_gradients_add_a_share_of_the_last_direction(meshed, run, tmp_path):
    (tmp_path / "topo").symlink_to(meshed.databases)
    (tmp_path / "INPUT_MODEL").symlink_to(meshed.databases)
    old, now, last = 1e-15 * np.random.default_rng(2).normal(size=(3, 4, *meshed.depth.shape))
    kernels = [f"{name}_kernel_smooth" for name in ("bulk_c", "bulk_betav", "bulk_betah", "eta")]
    directions, folder = ["dbulk_c", "dbetav", "dbetah", "deta"], tmp_path / "KERNELS/OUTPUT_SUM.old"
    meshed.write(tmp_path / "INPUT_GRADIENT", **dict(zip(kernels, now, strict=True)))
    assert "OUTPUT_SUM.old/proc000000_reg1_bulk_c_kernel_smooth.bin" in run("xadd_model_tiso_cg 0.01", status=2).stderr

    def check(direction, ranks=1):
        run("xadd_model_tiso_cg 0.01", ranks=ranks)
        assert (
            misfit(1e15 * np.array([read(tmp_path / "INPUT_GRADIENT", d) for d in directions]), 1e15 * direction) < 1e-6
        )
        change = np.log(read(tmp_path / "OUTPUT_MODEL", "vsv_new") / read(meshed.databases, "vsv"))
        largest = np.abs(direction[1:3, abs(meshed.depth - 75) <= 25]).max()
        np.testing.assert_allclose(change, 0.01 * direction[1] / largest, atol=1e-6)

    share = np.vdot(now - old, now) / np.vdot(old, old)
    meshed.write(folder, **dict(zip(kernels, old, strict=True)))
    check(-now - share * old)
    meshed.write(folder, **dict(zip(directions, last, strict=True)))
    check(-now + share * last, ranks=2)
    meshed.write(folder, **dict(zip(kernels, 2 * now, strict=True)))
    check(-now)  # a negative share starts the search afresh


def test_export(meshed, run, tmp_path):
    meshed.write(tmp_path / "in", depth=meshed.depth)
    run("lehmann field export depth in depth.vtkhdf --points all")
    with h5py.File(tmp_path / "depth.vtkhdf") as file:
        grid = file["VTKHDF"]
        assert list(grid.attrs["Version"]) == [1, 0]
        assert grid["NumberOfCells"][0] == 64 * len(meshed.depth)
        points = grid["Points"][:]
        np.testing.assert_allclose(grid["PointData/depth"], RADIUS_KM - np.linalg.norm(points, axis=1), atol=2e-3)
        cells = points[grid["Connectivity"][:].reshape(-1, 8)]
        assert (np.linalg.det(cells[:, [1, 3, 4]] - cells[:, :1]) > 0).all()

    assert "Region 2 has no files" in run("xcombine_vol_data_vtk all depth DATABASES_MPI/ in out 0").stdout
    text = (tmp_path / "out/reg_1_depth.vtk").read_bytes()
    assert f"CELL_TYPES {len(meshed.depth)}\n".encode() in text
    assert np.frombuffer(text.split(b"LOOKUP_TABLE default\n")[1][:-1], ">f4").max() == pytest.approx(220, abs=0.01)
    (tmp_path / "slices").write_text("1\n")
    run("xcombine_vol_data_vtu slices depth DATABASES_MPI in out 2 1")
    cells = 8 * len(meshed.slice_values(1, 1, "rho"))
    assert f'NumberOfCells="{cells}"'.encode() in (tmp_path / "out/reg_1_depth.vtu").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lehmann field smooth -5 1 good in out", 'HORIZONTAL = "-5" is not allowed'),
        ("lehmann field sum ../good out in", "NAMES"),
        ("lehmann field sum good out in elsewhere", "elsewhere/proc000000_reg1_good.bin: error: is missing"),
        ("xclip_sem 0 1 good,hole in out", "proc000001_reg1_hole.bin: error: value"),
        ("xclip_sem 0 1 good,short in out", "proc000001_reg1_short.bin: error: has 100 bytes"),
        ("lehmann field export good in out/picture.png", ".vtu, .vtk or .vtkhdf"),
    ],
)
def test_bad_input_is_named_once_and_nothing_is_written(meshed, run, tmp_path, line, message):
    hole = np.ones_like(meshed.depth)
    hole[-1] = np.nan
    meshed.write(tmp_path / "in", good=1, hole=hole, short=1)
    (tmp_path / "in/proc000001_reg1_short.bin").write_bytes(bytes(100))
    assert run(line, status=2, ranks=2 if "hole" in line else 1).stderr.count(message) == 1
    assert not (tmp_path / "out").exists()


def with_model_files(meshed, path, pattern, keys=ON_PREM):
    directory = RunDirectory(path, SLICED | keys)
    (directory.data / "GLL").mkdir()
    for name in pattern:
        for file in meshed.databases.glob(f"proc*_reg1_{name}.bin"):
            shutil.copy(file, directory.data / "GLL")
    return directory


def test_model_files_go_round_and_a_change_is_used(meshed, tmp_path):
    directory = with_model_files(meshed, tmp_path, ["*"])
    directory.lehmann("run")
    assert "point for point" in (directory.output / "output_mesher.txt").read_text()
    from_files = directory.traces()
    directory.lehmann("run", MODEL=ON_PREM["MODEL_UNDER_GLL"])
    assert misfit(from_files, directory.traces()) < 1e-4

    # Quadratic in depth at most, so that every layer can hold it.
    vsv = 3 + meshed.depth / 200 + 0.2 * np.sin(meshed.points[..., 1] / 100)
    directory.lehmann("mesh")
    meshed.write(directory.data / "GLL", vsv=vsv)
    assert "reg1_vsv.bin was" in directory.lehmann("solve", status=2).stderr
    directory.lehmann("mesh", ranks=3)
    np.testing.assert_allclose(read(directory.databases, "vsv"), vsv, rtol=1e-5)
    for name in "rho", "vph", "eta", "qmu":
        np.testing.assert_allclose(read(directory.databases, name), read(meshed.databases, name), rtol=1e-6)
    assert np.array_equal(directory.slice_points(1, 1)[0], meshed.slice_points(1, 1)[0])
    meshed.write(directory.data / "GLL", vsh=9)
    assert "has no stable medium" in directory.lehmann("run", status=2).stderr


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("gll", {"vp": 7, "vs": 4}),
        ("gll_qmu", {"qmu": 123}),
        ("gll_azi", {"Gc_prime": 0.02, "Gs_prime": -0.01, "mu0": 1}),
    ],
)
def test_variants_read_their_own_files(meshed, tmp_path, model, fields):
    directory = with_model_files(meshed, tmp_path, ["rho"] if "vp" in fields else TISO)
    meshed.write(directory.data / "GLL", **fields)
    directory.lehmann("mesh", MODEL=model)
    unit = read(directory.databases, "mu0") if "mu0" in fields else 1
    for name in fields.keys() - {"mu0"}:
        np.testing.assert_allclose(unit * read(directory.databases, name), fields[name], rtol=1e-5)


def test_files_of_another_mesh_are_read_by_position(meshed, run, tmp_path):
    keys = {"NEX_XI": 28, "NPROC_XI": 1, "ANGULAR_WIDTH_XI_IN_DEGREES": 9, "ANGULAR_WIDTH_ETA_IN_DEGREES": 9}
    other = with_model_files(meshed, tmp_path / "other", TISO, ON_PREM | keys)
    assert "solver_data.bin beside them" in other.lehmann("check", status=2).stderr
    for file in meshed.databases.glob("*solver_data.bin"):
        shutil.copy(file, other.data / "GLL")
    meshed.write(other.data / "GLL", vsv=3500)
    assert "vsv = 3500 in element 1 is out of range" in other.lehmann("check", status=2).stderr

    def vsv(points, is_crust):
        return np.where(is_crust[:, 2:3, 2:3, 2:3], 3, 4) + points[..., 1] / 5000

    meshed.write(other.data / "GLL", vsv=vsv(meshed.points, meshed.depth < 24.4))
    other.lehmann("mesh")
    assert "by position" in (other.output / "output_mesher.txt").read_text()
    points = other.slice_points(0, 1)[0]
    expected = vsv(points, RADIUS_KM - np.linalg.norm(points, axis=-1) < 24.4)
    np.testing.assert_allclose(read(other.databases, "vsv"), expected, rtol=1e-3)
    run("xinterpolate_model DATABASES_MPI other/DATA/GLL other/DATABASES_MPI out")
    np.testing.assert_allclose(read(tmp_path / "out", "vsv"), expected, rtol=1e-4)


def test_files_in_a_foreign_order_are_read_and_written_back(meshed, run, tmp_path):
    """The elements are shuffled among three slices and turned, and their points renumbered."""
    random = np.random.default_rng(3)
    order = random.permutation(len(meshed.depth))

    def foreign(values):
        return np.array([np.rot90(values[element], element % 4, axes=(1, 2)) for element in order])

    model = {name: read(meshed.databases, name) for name in TISO}
    model["vsv"] = model["vsv"] * (1 + 0.05 * np.sin(meshed.points[..., 1] / 150) + meshed.depth / 5000)
    directory = with_model_files(meshed, tmp_path / "run", [])
    for number, part in enumerate(np.array_split(np.arange(len(order)), 3)):
        points = (foreign(meshed.points)[part] / RADIUS_KM).astype("f4").reshape(-1, 3)
        unique, numbers = np.unique(points, axis=0, return_inverse=True)
        with FortranFile(directory.data / f"GLL/proc{number:06}_reg1_solver_data.bin", "w") as file:
            for record in (np.int32([len(part)]), np.int32([len(unique)]), *unique.T, np.int32(numbers + 1)):
                file.write_record(record)
            file.write_record(np.ones(len(part), "i4"))  # the peer's files go on
        for name, values in model.items():
            with FortranFile(directory.data / f"GLL/proc{number:06}_reg1_{name}.bin", "w") as file:
                file.write_record(foreign(values)[part].astype("f4"))

    directory.lehmann("mesh")
    assert "by position" in (directory.output / "output_mesher.txt").read_text()
    kernel = random.normal(size=(len(order), 1, 1, 1)) + meshed.points[..., 0] / 100
    meshed.write(directory.databases, beta_kernel=kernel)
    run("xinterpolate_model run/DATABASES_MPI run/DATABASES_MPI run/DATA/GLL back")
    run("lehmann field interpolate beta_kernel run/DATABASES_MPI run/DATABASES_MPI run/DATA/GLL back", ranks=2)
    for name, values in model.items():
        np.testing.assert_allclose(read(directory.databases, name), values, rtol=1e-3, err_msg=name)
        np.testing.assert_allclose(read(tmp_path / "back", name), foreign(values), rtol=1e-3, err_msg=name)
    np.testing.assert_allclose(read(tmp_path / "back", "beta_kernel"), foreign(kernel), atol=1e-3)
