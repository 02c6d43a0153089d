"""`lehmann flow`, as a user of CitcomS meets it."""

import json
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import meshio
import numpy as np
import pytest
from driver import call, overrides, program

CASES = Path(__file__).resolve().parents[3] / "shared/cases"
SHELL = """# Case A3 of Zhong et al. (2008), on a small mesh
datadir="the results" datafile=a3
nproc_surf=12 nodex=7 nodey=7 nodez=9
rayleigh=76817.5583   # on the radius
tic_method=3 num_perturbations=1 perturbl=3 perturbm=2 perturbmag=0.01
num_mat=4 rheol=1 visc0=1,1,1,1 viscT=0.5,0.5,0.5,0.5
viscE=2.9957323,2.9957323,2.9957323,2.9957323
maxstep=4 storage_spacing=2 checkpointFrequency=2 ; as in CitcomS's examples
"""
REGION = """datadir=out datafile=box nodex=9 nodey=5 nodez=9 theta_min=1 theta_max=2 fi_min=3 fi_max=3.5
rayleigh=1e5 stokes_flow_only=on num_perturbations=1 perturbl=1 perturbm=1 perturbmag=0.05 perturblayer=5
"""


def flow(folder, text=SHELL, *, ranks=1, status=0, backend="cpu", **keys):
    """What it wrote into flow.json, or if it fails what it said."""
    folder.mkdir(exist_ok=True)
    (folder / "input").write_bytes(text.encode())
    command = [program(), "flow", "input", "--backend", backend, *overrides(keys)]
    done = call(command, ranks=ranks, status=status, cwd=folder)
    return done.stderr if status else json.loads(next(folder.rglob("flow.json")).read_text())


def history(folder):
    return np.loadtxt(folder / "the results/a3.history.csv", delimiter=",", skiprows=1)[:, :6]


def test_files_hold_what_the_manual_says(tmp_path):
    record = flow(tmp_path)
    results = tmp_path / "the results"
    np.testing.assert_allclose(history(tmp_path)[-1, :3], [4, record["time"], record["vrms"]], rtol=1e-6)
    assert history(tmp_path)[0, 2] == pytest.approx(1.0692, rel=0.02)
    frames = [entry.get("file") for entry in ElementTree.parse(results / "a3.volume.pvd").iter("DataSet")]
    assert frames == ["a3.volume.0.vtu", "a3.volume.2.vtu", "a3.volume.4.vtu"]

    volume = meshio.read(results / frames[0])
    corners = volume.points[volume.cells_dict["hexahedron"]].astype(float)
    assert (np.linalg.det(corners[:, [1, 3, 4]] - corners[:, :1]) > 0).all()
    fields, radii = volume.point_data, np.linalg.norm(volume.points, axis=1)
    np.testing.assert_allclose(fields["viscosity"], 20 ** (0.5 - fields["temperature"]), rtol=1e-5)
    rising = (fields["velocity"] * volume.points).sum(axis=1)
    middle = np.isclose(radii, 0.775)
    assert np.corrcoef(rising[middle], fields["temperature"].ravel()[middle])[0, 1] > 0.99
    assert np.abs(rising[np.isclose(radii, 1)]).max() < 1e-5

    # The surface stands high over hot mantle, by as much as the table of harmonics says.
    surface = meshio.read(results / "a3.surf.0.vtu")
    x, y, z = surface.points.T
    pattern = np.sqrt(105 / (16 * np.pi)) * z * (x**2 - y**2 + 2 * x * y)
    for name, table in (("topography", "a3.topography.0"), ("geoid", "a3.geoid.0.0")):
        (row,) = [row for row in np.loadtxt(results / table, skiprows=1) if tuple(row[:2]) == (3, 2)]
        assert row[2] > 0
        assert surface.point_data[name].ravel() @ pattern / (pattern @ pattern) == pytest.approx(row[2], rel=0.05)


def test_any_ranks_give_the_same_and_take_up_each_others_checkpoints(tmp_path):
    flow(tmp_path / "one")
    flow(tmp_path / "many", ranks=5, maxstep=2)
    flow(tmp_path / "many", ranks=2, restart="on")
    np.testing.assert_allclose(history(tmp_path / "many"), history(tmp_path / "one"), rtol=3e-5)
    assert len(list(ElementTree.parse(tmp_path / "many/the results/a3.volume.pvd").iter("DataSet"))) == 3
    assert "another mesh" in flow(tmp_path / "many", restart="on", nodez=11, status=2)


def test_there_may_be_more_ranks_than_columns(tmp_path):
    one, four = (flow(tmp_path / str(ranks), REGION, ranks=ranks, nodex=7, nodey=3, maxstep=1) for ranks in (1, 4))
    assert four["vrms"] == pytest.approx(one["vrms"], rel=1e-4)


def test_a_file_as_an_editor_saves_it_gives_the_same(tmp_path):
    saved = "\ufeff" + REGION.replace(" ", "\t").replace("\n", "\r\n\r\n").replace("=on", "=ON")
    assert flow(tmp_path / "saved", saved)["vrms"] == flow(tmp_path / "clean", REGION)["vrms"]


@pytest.mark.parametrize(
    ("law", "formula"),
    [
        (1, lambda t, z: np.exp(2 * (0.4 - t))),
        (2, lambda t, z: np.exp(-t / 0.4)),
        (3, lambda t, z: np.exp(2 / (t + 0.4) - 2 / 1.4)),
        (4, lambda t, z: np.exp((2 + 3 * z) / (t + 0.4))),
        (6, lambda t, z: np.exp(2 * (0.4 - t) + 3 * z)),
        (7, lambda t, z: np.exp((2 + 3 * z) / (t + 0.4) - (2 + 3 * 0.45) / 1.4)),
    ],
)
def test_laws_of_viscosity(tmp_path, law, formula):
    keys = {"visc0": "5,0.5", "z_layer": "0.2,1", "viscE": "2,2", "viscT": "0.4,0.4", "viscZ": "3,3"}
    flow(tmp_path, REGION, rheol=law, num_mat=2, VMAX="on", visc_max=100, **keys)
    volume = meshio.read(tmp_path / "out/box.volume.0.vtu")
    depth = 1 - np.linalg.norm(volume.points, axis=1)
    expected = np.where(depth < 0.2, 5, 0.5) * formula(volume.point_data["temperature"].ravel(), depth)
    inside = np.abs(depth - 0.2) > 1e-5
    assert not inside.all()
    np.testing.assert_allclose(volume.point_data["viscosity"].ravel()[inside], np.minimum(expected, 100)[inside], 1e-4)


def test_plates_move_as_their_files_say(tmp_path):
    colatitudes = np.linspace(1, 2, 9)
    for age in (1, 2):
        np.savetxt(tmp_path / f"plates{age}", [[age * colatitude, 0] for _ in range(5) for colatitude in colatitudes])
    keys = {"topvbc": 1, "file_vbcs": "on", "vel_bound_file": "plates"}
    flow(tmp_path, REGION, start_age=1.25, **keys)
    surface = meshio.read(tmp_path / "out/box.surf.0.vtu")
    colatitude = np.arccos(surface.points[:, 2])
    centimetres_a_year = np.linalg.norm(surface.point_data["velocity"], axis=1) * 1e-6 / 6371e3 * 100 * 365.25 * 86400
    expected = np.where(np.abs(colatitude - 1.5) < 0.49, 1.25 * colatitude, 0)
    np.testing.assert_allclose(centimetres_a_year, expected, atol=1e-4)
    assert "plates3" in flow(tmp_path, REGION, start_age=2.5, status=2, **keys)


def test_nodes_from_a_file_or_a_rule(tmp_path):
    radii = 0.55 + 0.45 * np.linspace(0, 1, 9) ** 0.7
    axes = (np.linspace(1, 2, 9), np.linspace(3, 3.5, 5), radii)
    lines = (f"nsd= {n}\n" + "".join(f"{i} {x}\n" for i, x in enumerate(axis, 1)) for n, axis in enumerate(axes, 1))
    (tmp_path / "nodes").write_text("".join(lines))
    for keys, bounds in (
        ({"coor": 1, "coor_file": "nodes"}, radii[::2]),
        ({"coor": 3, "r_grid_layers": 3, "rr": "0.55,0.9,1", "nr": "1,5,9"}, [0.55, 0.725, 0.9, 0.95, 1]),
        ({"coor": 2, "coor_refine": "0.1,0.34,0.2,0.34"}, [0.55, 0.595, 0.7525, 0.91, 1]),
    ):
        flow(tmp_path, REGION, **keys)
        points = meshio.read(tmp_path / "out/box.volume.0.vtu").points
        np.testing.assert_allclose(np.linalg.norm(points[:9:2], axis=1), bounds, rtol=1e-6)
    assert "nodes: error: its lists have 9, 5, 9" in flow(
        tmp_path, REGION, coor=1, coor_file="nodes", nodez=11, status=2
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tracer=on", 'input:9: error: tracer="on" asks for tracers'),
        ("dissipation_number=0.5", "dissipation_number"),
        ("Ra_670=1e4", "Ra_670"),
        ("rheol=8", "allowed: 1, 2, 3"),
        ("topvbxval=3", "traction"),
        ("visc0=1, 1, 1, 1", "too few values"),
        ("Q0 = 3", "a blank between Q0 and its ="),
        ("q0=3", "is it Q0?"),
        ("perturbm=4", "above perturbl"),
        ("radius_inner=1.2", "not below radius_outer"),
        ("nodez=1e9", "out of range"),
        ("nodex=4097 nodez=1025", "this mesh needs"),
        ("nproc_surf=1", "theta_min is missing"),
        ("restart=on", "finds no checkpoint"),
        ("earth_model=s40rts", "S40RTS.dat"),
    ],
)
def test_bad_input_is_refused_by_name_before_any_work(tmp_path, line, message):
    assert message in flow(tmp_path, SHELL + line, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["input"]


def test_a_solve_that_does_not_converge_is_an_error_and_leaves_no_result(tmp_path):
    flow(tmp_path, maxstep=0)
    assert flow(tmp_path, piterations=1, ranks=2, status=1).count("did not converge") == 1
    assert not (tmp_path / "the results/flow.json").exists()


@pytest.mark.skipif(not CASES.is_dir(), reason="the reference cases are not here")
@pytest.mark.parametrize(
    ("case", "limit", "peer"), [("flow-a1/a1-16.input", 1.66084, 1.646982), ("flow-a3/a3-16.input", 1.0692, 1.058653)]
)
def test_reference_cases_are_ten_times_closer_to_the_limit_than_citcoms(tmp_path, case, limit, peer):
    assert abs(flow(tmp_path, (CASES / case).read_text())["vrms"] - limit) < abs(peer - limit) / 10
