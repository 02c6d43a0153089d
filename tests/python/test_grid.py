"""The linear maps between a grid and points."""

import numpy as np
import pytest

from lehmann import InputError
from lehmann.grid import Grid, Interpolation

GLOBE = Grid(np.arange(-90, 91, 10), np.arange(0, 360, 10), [0, 50, 200, 600], smoothing=(1500, 100))
ACROSS_THE_DATE_LINE = Grid([-20, -10, 5], [170, 180, 190, 200], [0, 100], smoothing=(700, 0))


@pytest.mark.parametrize("grid", [GLOBE, ACROSS_THE_DATE_LINE])
def test_each_map_has_its_transpose(grid):
    random = np.random.default_rng(3)
    interpolation = Interpolation(grid, *random.uniform([-90, -180, 0], [90, 180, 700], (20_000, 3)).T)
    values, on_points = random.normal(size=grid.shape), random.normal(size=20_000)
    back = grid.smoothed(interpolation.transposed(on_points), 6371, transposed=True)
    assert interpolation(grid.smoothed(values, 6371)) @ on_points == pytest.approx(np.vdot(values, back), rel=1e-6)


def test_interpolation_is_linear_inside_and_zero_outside():
    latitude, longitude, depth = ACROSS_THE_DATE_LINE.nodes()
    places = np.array([[0, -175, 30], [-20, 170, 100], [0, 160, 30], [0, 180, 101]], float)
    values = Interpolation(ACROSS_THE_DATE_LINE, *places.T)(latitude + 2 * longitude + 3 * depth)
    assert values == pytest.approx([460, 620, 0, 0])


def test_longitudes_round_the_planet_join_up():
    values = Interpolation(GLOBE, *np.array([[0, -2.5, 0]]).T)(1.0 * (GLOBE.nodes()[1] == 0))
    assert values == pytest.approx([0.75])


def test_smoothing_damps_a_wave_as_a_gaussian_does():
    grid = Grid([59.9, 60.1], np.arange(0, 360, 2), [0, 1], smoothing=(300, 0))
    wave = np.cos(8 * np.radians(grid.nodes()[1]))
    assert grid.smoothed(wave, 6371) == pytest.approx(wave * np.exp(-0.5 * (8 * 300 / (6371 / 2)) ** 2), abs=1e-3)


@pytest.mark.parametrize("axes", [([0], [0, 1], [0, 1]), ([0, 1], [0, 360], [0, 1]), ([0, 1], [0, 1], [9, 0])])
def test_bad_axes_are_refused(axes):
    with pytest.raises(InputError, match="allowed"):
        Grid(*axes)
