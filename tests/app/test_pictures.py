"""Movies and mesh files, read back by other people's readers and held against the seismograms and the model."""

from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from driver import CMTSOLUTION, RADIUS_KM, REGION, TAUP_MODEL, RunDirectory, misfit, point_volumes
from scipy import interpolate

# A long source keeps the frames, whose phase is not corrected for the time step, close to the seismograms.
FILM = {"NTSTEP_BETWEEN_FRAMES": 30, "HDUR_MOVIE": 20, "SAVE_SEISMOGRAMS_STRAIN": "T"}
EXPLOSION = "depth: 1200\nMrr: 1e25\nMtt: 1e25\nMpp: 1e25\nMrt: 0\nMrp: 0\nMtp: 0\n"


def read_pieces(path):
    if path.suffix == ".vtu":
        return [meshio.read(path)]
    return [meshio.read(path.parent / piece.get("Source")) for piece in ElementTree.parse(path).iter("Piece")]


def read_movie(path):
    """The frames' times, and the pieces of each."""
    entries = list(ElementTree.parse(path).iter("DataSet"))
    frames = [read_pieces(path.parent / entry.get("file")) for entry in entries]
    return np.array([float(entry.get("timestep")) for entry in entries]), frames


@pytest.fixture
def up(region):
    """The place of XX.MID, once it is moved to the middle of an element's top, where even strain has one value."""
    region.lehmann("mesh", SAVE_MESH_FILES="T")
    middles = region.slice_points(0, 1)[0][:, 4, 2, 2] / RADIUS_KM
    on_surface = middles[np.linalg.norm(middles, axis=1) > 1 - 1e-6]
    x, y, z = place = on_surface[len(on_surface) // 3]
    region.edit("STATIONS", "40 25", f"{np.degrees(np.arctan2(z, np.hypot(x, y)))} {np.degrees(np.arctan2(y, x))}")
    return place


def history(frames, place, name):
    distances = np.linalg.norm(np.concatenate([piece.points for piece in frames[0]]) - place, axis=1)
    assert distances.min() < 1e-6
    joined = (np.concatenate([piece.point_data[name] for piece in frame]) for frame in frames)
    return np.array([values[distances.argmin()] for values in joined]).squeeze()


def seismogram(directory, channel):
    return interpolate.CubicSpline(*directory.trace(f"XX.MID.{channel}"))


def cell_count(pieces):
    return sum(len(piece.cells[0]) for piece in pieces)


@pytest.mark.parametrize(("kind", "name", "order", "ranks"), [(5, "displacement", 0, 1), (2, "velocity", 1, 3)])
def test_the_surface_movie_shows_what_a_station_records(region, up, kind, name, order, ranks):
    region.lehmann("run", ranks=ranks, MOVIE_SURFACE="T", MOVIE_VOLUME_TYPE=kind, MOVIE_COARSE="F", **FILM)
    times, frames = read_movie(region.output / "movie_surface.pvd")
    np.testing.assert_allclose(times, region.trace("XX.MID.MXZ")[0][29::30], atol=1e-4)
    shown = np.array([history(frames, up, f"{name}_{axis}") for axis in "NEZ"])
    assert misfit(shown, np.array([seismogram(region, f"MX{axis}")(times, order) for axis in "NEZ"])) < 0.01
    assert misfit(history(frames, up, name) @ up, shown[2]) < 1e-5

    corners = np.concatenate([piece.points[piece.cells_dict["quad"]] for piece in frames[0]]).astype(float)
    areas = np.vecdot(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]), corners[:, 0]) / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(np.radians(10) ** 2, rel=0.01)


@pytest.mark.parametrize(
    ("kind", "name", "factor"), [(1, "strain", 1), (2, "strain_integral", 1), (3, "potency", 26.624e9)]
)
def test_the_volume_movie_shows_the_strain_that_a_station_records(region, up, kind, name, factor):
    region.lehmann("run", MOVIE_VOLUME="T", MOVIE_VOLUME_TYPE=kind, MOVIE_BOTTOM_KM=5, MOVIE_COARSE="F", **FILM)
    times, frames = read_movie(region.databases / "movie_volume.pvd")
    components = ["NN", "EE", "ZZ", "NE", "NZ", "EZ"]
    records = [seismogram(region, f"S{pair}") for pair in components]
    expected = factor * np.array([(record if kind == 1 else record.antiderivative())(times) for record in records])
    assert misfit(np.array([history(frames, up, f"{name}_{pair}") for pair in components]), expected) < 0.01


@pytest.mark.parametrize("gravity", ["T", "F"])
def test_a_whole_mesh_movie_follows_a_p_wave_into_the_core(tmp_path, gravity):
    """Under an explosion, motion is vertical and so continuous at the core; there a plane wave has div s = v / c."""
    keys = {"NCHUNKS": 1, "NEX_XI": 16, "ANGULAR_WIDTH_XI_IN_DEGREES": 50, "ANGULAR_WIDTH_ETA_IN_DEGREES": 50}
    keys |= {"CENTER_LATITUDE_IN_DEGREES": 39.5, "CENTER_LONGITUDE_IN_DEGREES": 24.5, "GRAVITY": gravity}
    keys |= {"MODEL_FILE": "DATA/model.nd", "ATTENUATION": "F", "DT": 1, "NSTEP": 760, "NTSTEP_BETWEEN_FRAMES": 20}
    chunk = RunDirectory(tmp_path, keys | {"GPU_MODE": "F", "MOVIE_VOLUME": "T", "HDUR_MOVIE": 110})
    (chunk.data / "model.nd").write_text(TAUP_MODEL)
    chunk.edit("CMTSOLUTION", CMTSOLUTION[CMTSOLUTION.index("depth") :], EXPLOSION)

    def down_the_axis(kind, name):
        chunk.lehmann("run", MOVIE_VOLUME_TYPE=kind)
        frames = read_movie(chunk.databases / "movie_volume.pvd")[1]
        points = frames[0][0].points.astype(float)
        radii = np.linalg.norm(points, axis=1)
        axis = points[radii > 0.999].mean(axis=0)
        on_axis = points @ axis / np.linalg.norm(axis) > radii * (1 - 1e-6)
        return radii[on_axis] * RADIUS_KM, np.array([f[0].point_data[name].ravel()[on_axis] for f in frames]).T

    for kind, name in [(7, "displacement_norm"), (9, "acceleration_norm"), (8, "velocity_norm")]:
        radii, values = down_the_axis(kind, name)
        in_solid, in_fluid = values[np.abs(radii - 3480) < 1]
        assert misfit(in_fluid, in_solid) < 0.05, name  # a gradient is least accurate at an element's corner
    inside = np.where(radii < 3400, radii, 0).argmax()
    sound_speed = 1e3 * np.interp(RADIUS_KM - radii[inside], [2891, 5150], [8, 10])
    divergence = down_the_axis(4, "divergence")[1][inside]
    assert np.abs(divergence).max() * sound_speed == pytest.approx(values[inside].max(), rel=0.2)


def test_frames_keep_to_their_steps_and_their_box(region):
    box = {"MOVIE_TOP_KM": 100, "MOVIE_BOTTOM_KM": 110, "MOVIE_WEST_DEG": 25 - 360, "MOVIE_EAST_DEG": 40 - 360}
    steps = {"NTSTEP_BETWEEN_FRAMES": 1, "MOVIE_START": 300, "MOVIE_STOP": 304}
    region.lehmann("run", ranks=3, MOVIE_VOLUME="T", MOVIE_SOUTH_DEG=41, LOCAL_TMP_PATH="a & b", **box, **steps)
    times, frames = read_movie(region.path / "a & b/movie_volume.pvd")
    np.testing.assert_allclose(times, region.trace("XX.MID.MXZ")[0][299:304], atol=1e-4)
    corners = np.concatenate([piece.points[piece.cells_dict["hexahedron"]] for piece in frames[0]])
    x, y, z = corners.mean(axis=1).T
    assert np.degrees(np.arctan2(y, x)).min() > 25
    assert np.degrees(np.arctan2(z, np.hypot(x, y))).min() > 41
    depths = RADIUS_KM * (1 - np.linalg.norm(corners, axis=2))
    assert depths.min(axis=1).max() < 110
    assert depths.max(axis=1).min() > 100
    # Several frames lie within one of the solver's steps, and still follow a smooth curve.
    velocity = np.array([frame[0].point_data["velocity"] for frame in frames])
    assert np.abs(np.diff(velocity, 2, axis=0)).max() < 0.2 * np.abs(np.diff(velocity, axis=0)).max()


def test_the_slices_of_a_globe_hold_the_earth(tmp_path):
    globe = RunDirectory(tmp_path, {"NEX_XI": 16, "NPROC_XI": 2, "SAVE_MESH_FILES": "T", "MODEL": "1D_isotropic_prem"})
    globe.lehmann("mesh", ranks=2)
    assert len(list(globe.databases.glob("proc*_solver_data.bin"))) == 12 * 3
    mass, elements = 0, 0
    for region, (top, bottom) in enumerate([(6371, 3480), (3480, 1221.5), (1221.5, 0)], start=1):
        volume = 0
        for number in range(12):
            volumes = point_volumes(globe.slice_points(number, region)[0])
            assert (volumes > 0).all()
            assert ((globe.slice_values(number, region, "vs") == 0) == (region == 2)).all()
            volume, elements = volume + volumes.sum(), elements + len(volumes)
            mass += 1e12 * (volumes * globe.slice_values(number, region, "rho")).sum()
        assert volume == pytest.approx(4 / 3 * np.pi * (top**3 - bottom**3), rel=2e-3)
    assert mass == pytest.approx(5.976e24, rel=1e-3)
    assert cell_count(read_pieces(globe.databases / "mesh.pvtu")) == elements


def test_slices_and_picture_give_the_model_whatever_the_ranks(tmp_path):
    one, three = (RunDirectory(tmp_path / name, REGION | {"SAVE_MESH_FILES": "T", "NSTEP": 5}) for name in "ab")
    one.lehmann("run")
    three.lehmann("mesh", ranks=3)
    slices = [{name: data for name, data in run.files().items() if name.suffix == ".bin"} for run in (one, three)]
    assert len(slices[0]) == 9
    assert slices[0] == slices[1]

    positions, numbers = one.slice_points(0, 1)
    assert len(np.unique(positions.reshape(-1, 3), axis=0)) == numbers.max() + 1
    depths = RADIUS_KM - np.linalg.norm(positions, axis=-1)
    for name, value in {"vpv": 5.8, "vsh": 3.2, "eta": 1, "rho": 2.6, "qmu": 600}.items():
        np.testing.assert_allclose(one.slice_values(0, 1, name)[depths < 10], value, rtol=1e-5)
    # PREM's low-velocity zone, by Dziewonski & Anderson (1981).
    inside = (depths > 85) & (depths < 215)
    expected = -1.0839 + 5.7176 * (1 - depths[inside] / RADIUS_KM)
    np.testing.assert_allclose(one.slice_values(0, 1, "vsh")[inside], expected, rtol=1e-4)

    (picture,) = read_pieces(one.databases / "mesh.vtu")
    assert cell_count([picture]) == one.record()["elements"]
    np.testing.assert_allclose(picture.point_data["vsv"][np.linalg.norm(picture.points, axis=1) > 0.9999], 3.2, 1e-5)
    corners = picture.points[picture.cells_dict["hexahedron"]].astype(float)
    assert (np.linalg.det(corners[:, [1, 3, 4]] - corners[:, :1]) > 0).all()
