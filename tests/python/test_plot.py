"""Pictures show the right values in the right places."""

import json
import shutil
import sys

import numpy as np
import pytest
from driver import RADIUS_KM, REGION, RunDirectory, call, program
from obspy.geodetics import gps2dist_azimuth
from PIL import Image
from scipy.io import FortranFile

from lehmann.plot.__main__ import main
from lehmann.plot.fields import SliceField, cross_section, depth_maps
from lehmann.plot.maps import GlobeView, RegionView, WorldView, directions, elevation, places_of, unit
from lehmann.plot.movies import SurfaceMovie, pixel_weights
from lehmann.plot.program import Layout
from lehmann.plot.records import record_section, spread_out
from lehmann.plot.stations import radiation
from lehmann.plot.traces import Seismograms
from lehmann.plot.vtu import read_frame

OUTPUT = {
    "MOVIE_SURFACE": ".true.",
    "MOVIE_COARSE": ".false.",
    "NTSTEP_BETWEEN_FRAMES": 100,
    "HDUR_MOVIE": 10,
    "NSTEP": 350,
}
OUTPUT |= dict.fromkeys(["SAVE_MESH_FILES", "OUTPUT_SEISMOS_SAC_BINARY", "OUTPUT_SEISMOS_ASDF"], ".true.")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """On a flattened planet, with two more fields: `depth` in km, and `east`, the longitude."""
    directory = RunDirectory(tmp_path_factory.mktemp("plot"), REGION | OUTPUT | {"ELLIPTICITY": ".true."})
    directory.edit("CMTSOLUTION", "name: test", 'name: a $\\b$ "c"')
    directory.lehmann("run", NPROC_XI=2, ranks=2)
    for number in range(2):
        points, _ = directory.slice_points(number, 1)
        surface = RADIUS_KM * (1 + (1 / 3 - unit(points)[..., 2] ** 2) / 299.8)
        for name, values in (("depth", surface - np.linalg.norm(points, axis=-1)), ("east", places_of(points)[..., 1])):
            with FortranFile(directory.databases / f"proc{number:06}_reg1_{name}.bin", "w") as file:
                file.write_record(values.astype("f4"))
    return directory


@pytest.mark.parametrize(
    "view",
    [WorldView(150), GlobeView(directions((-30, 40))), RegionView(directions([(60, 170), (85, -100), (70, 20)]), 0.1)],
)
def test_a_projection_and_its_inverse_agree(view):
    x, y = np.random.default_rng(1).uniform(-0.3, 0.3, (2, 100))
    np.testing.assert_allclose(view.project(view.look(x, y)), np.c_[x, y], atol=1e-6)


def test_the_world_map_keeps_areas():
    view = WorldView(0)
    up = view.pixels(40_000)[..., 2].ravel()[view.shown(40_000)]
    assert np.mean(up > 0.5) == pytest.approx(0.25, abs=0.005)


def test_coasts_are_in_their_places():
    tibet, mariana, sahara, atlantic = elevation(directions([(33, 88), (11.4, 142.3), (23, 0), (0, -25)]))
    assert mariana < -6000 < atlantic < -2000 < 0 < sahara < 4000 < tibet


def test_a_beachball_is_compressed_along_the_tension_axis():
    # Tension plunges at 45° to the east: Mrp is negative, since r is up.
    east = np.array([2**0.5, -(2**0.5)]) * np.sin(np.pi / 8)
    np.testing.assert_allclose(radiation(np.array([0, 0, 0, 0, -1, 0]), east, np.zeros(2)), [1, -1])
    np.testing.assert_allclose(radiation(np.array([0, 0, 0, -1, 0, 0]), np.zeros(2), east), [-1, 1])


def test_the_layout_is_the_same_before_and_after_a_run(run):
    assert run.lehmann("layout").stdout == (run.output / "layout.geojson").read_text()
    layout = Layout.of_output(run.path)
    assert (layout.name, layout.centroid, layout.depth) == ('a $\\b$ "c"', (39.5, 24.5), 60)
    _, azimuth, back_azimuth = gps2dist_azimuth(39.5, 24.5, 38, 22.5)
    west = layout.stations["XX.WEST"]
    assert (west.azimuth, west.back_azimuth) == pytest.approx((azimuth, back_azimuth), abs=0.1)


def test_the_outlines_are_those_of_the_mesh(tmp_path):
    keys = {"NCHUNKS": 3, "CENTER_LATITUDE_IN_DEGREES": 20, "GAMMA_ROTATION_AZIMUTH": 30, "NEX_XI": 16}
    directory = RunDirectory(tmp_path, keys | {"ELLIPTICITY": ".true."})
    features = json.loads(directory.lehmann("layout").stdout)["features"]
    first, second, third = (directions(np.array(one["geometry"]["coordinates"])[:-1, ::-1]) for one in features[-3:])
    # Around the corner that is not shared, with the next chunk's there, stations lie just inside and just outside.
    corners = np.concatenate([first[::32], second[::32], third[::32]])
    lines = []
    for chunk in (first, second, third):
        lone = next(corner for corner in chunk[::32] if np.sum(corners @ corner > 0.999) == 1)
        lines += [places_of(lone + side * 1e-3 * chunk.mean(0)) for side in (1, -3)]
    (directory.data / "STATIONS").write_text("".join(f"S{n} XX {a} {b} 0 0\n" for n, (a, b) in enumerate(lines)))
    said = directory.lehmann("check").stderr
    assert [f"XX.S{n} is outside" in said for n in range(6)] == [False, True] * 3


def test_samples_count_depth_from_the_local_surface(run):
    field = SliceField("depth", run.databases)
    depths = np.array([0, 7, 30, 200, 300])
    values = field.sample(directions([(36, 22), (44, 29), (40, 40), (-40, -155)]), depths)
    np.testing.assert_allclose(values[:2, :4], [depths[:4]] * 2, atol=0.2)
    assert np.isnan(values[2:]).all()
    assert np.isnan(values[:, 4]).all()


def test_a_map_and_a_section_put_values_where_they_belong(run):
    field = SliceField("east", run.databases)
    image = depth_maps(field, [50], layout=Layout.of_output(run.path)).axes[0].images[0].get_array()
    longitudes = places_of(field.view().pixels(image.size + image.shape[1] - 1))[..., 1]
    assert image.mask.mean() < 0.1
    assert np.abs(image - longitudes).max() < 0.006  # the mesh's edge has a margin of half a kilometre

    section = cross_section(field, (40, 21), (40, 29)).axes[0].collections[0].get_array()
    np.testing.assert_allclose(section[[0, -1], :-5].T, [[21, 29]] * 195, atol=1e-3)


def test_every_format_and_rotation_gives_the_same_traces(run, tmp_path):
    layout = Layout.of_output(run.path)
    turned = RunDirectory(tmp_path)
    shutil.copytree(run.data, turned.data)
    turned.lehmann("run", ROTATE_SEISMOGRAMS_RT=".true.", SAVE_SEISMOGRAMS_STRAIN=".true.")
    (tmp_path / "sac").mkdir()
    for file in turned.output.glob("*.sac"):
        shutil.copy(file, tmp_path / "sac" / file.name.replace(".MX", ".00.BH").replace(".sem", ".D"))
    for component in "ZRTNE":
        paths = run.output, run.output / "synthetic.h5", turned.output, tmp_path / "sac"
        first, *others = (Seismograms(path, layout).get("XX.WEST", component) for path in paths)
        for other in others:
            np.testing.assert_allclose(other.times, first.times, atol=2e-3)
            np.testing.assert_allclose(other.values, first.values, atol=1e-3 * np.abs(first.values).max())


def test_a_record_section_draws_data_and_synthetics_on_one_scale(run, tmp_path):
    times, values = run.trace("XX.WEST.MXZ")
    np.savetxt(tmp_path / "XX.WEST.BHZ.ascii", np.c_[times, 2 * values])
    synthetic, observed = (line.get_ydata() for line in record_section(run.path, tmp_path).axes[0].lines)
    distance = Layout.of_output(run.path).stations["XX.WEST"].distance
    assert np.ptp(synthetic) > 0
    np.testing.assert_allclose(observed - distance, 2 * (synthetic - distance), atol=1e-9)
    assert spread_out(np.array([0, 0.1, 0.2, 5, 9.9, 10]), 3) == [0, 3, 5]


def test_a_movies_pixels_interpolate_its_cells(run):
    frame = read_frame(SurfaceMovie(run.path).frames[0][1])
    pixels = directions(np.random.default_rng(2).uniform((36, 20), (44, 30), (2000, 2)))
    weights = pixel_weights(frame["Points"].astype(float), frame["connectivity"].reshape(-1, 4), pixels)
    np.testing.assert_allclose(unit(weights @ unit(frame["Points"].astype(float))), pixels, atol=1e-6)


def test_the_command_writes_each_picture(run, tmp_path, monkeypatch):
    monkeypatch.chdir(run.path)
    for words in ("map", "records --components ZT", "section vsv --station XX.WEST --relative"):
        assert main([*words.split(), "--dpi", "40", "-o", str(tmp_path / "new/picture.png")]) == 0
        assert np.asarray(Image.open(tmp_path / "new/picture.png").convert("L")).std() > 5
    monkeypatch.setenv("LEHMANN_PYTHON", sys.executable)
    call([program(), "plot", "movie", "--dpi", "40", "-o", tmp_path / "new/movie.gif"])
    assert Image.open(tmp_path / "new/movie.gif").n_frames == len(list(run.output.glob("movie_surface/*.pvtu")))
    assert sorted(file.name for file in (tmp_path / "new").iterdir()) == ["movie.gif", "picture.png"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recrods", "is it records?"),
        ("records --compnents Z", "is it --components?"),
        ("records --stations IU.*", 'no station like "IU.*"'),
        ("records --times 900 1000", "900 to 1000 s holds nothing of the record"),
        ("depth vsv --depths 10 -5", "--depths: error: -5 km is outside the mesh"),
        ("records --data nowhere", "nowhere: error: is missing"),
        ("map -o map.xyz", "map.xyz: error: is no name for this picture"),
        ("depth vs", "proc000000_reg1_vs.bin: error: is missing"),
        ("depth vsv --depths 900", "900 km is outside the mesh"),
        ("section vsv --station XX.WSET", "is it XX.WEST?"),
        ("section vsv --path -40 0 -41 1", "it misses the mesh"),
    ],
)
def test_bad_input_is_named(run, monkeypatch, capsys, words, message):
    monkeypatch.chdir(run.path)
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(words.split()))
    assert message in capsys.readouterr().err
    assert not list(run.path.glob("*.png"))
