"""A model's unknowns on a grid of depth, latitude and longitude: few, smooth, and the same on every rank."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Doubles: TypeAlias = NDArray[np.float64]


class Grid:
    """Values have the shape [depth, latitude, longitude]. They are linear between the nodes, and zero beyond them.

    The axes rise, in km and degrees. Longitudes that go round the planet, such as 0, 2, ... 358, join up. `smoothing`
    has the horizontal and the vertical standard deviation of a Gaussian, in km.
    """

    def __init__(
        self, latitudes: ArrayLike, longitudes: ArrayLike, depths: ArrayLike, smoothing: tuple[float, float] = (0, 0)
    ) -> None:
        self.latitudes, self.longitudes = _axis("latitudes", latitudes), _axis("longitudes", longitudes)
        self.depths = _axis("depths", depths)
        self.shape = (self.depths.size, self.latitudes.size, self.longitudes.size)
        self.smoothing = smoothing
        gap = 360 - np.ptp(self.longitudes)
        if np.abs(self.latitudes).max() > 90 or gap <= 0:
            allowed = "latitudes from -90 to 90, and longitudes that span less than 360 degrees"
            raise InputError(f"error: the grid covers a place twice\n    allowed: {allowed}")
        if len(smoothing) != 2 or not all(0 <= width < np.inf for width in smoothing):
            raise InputError(
                f"error: smoothing = {smoothing} is out of range\n    allowed: two lengths in km, from 0 up"
            )
        self.is_closed = bool(gap <= 1.001 * np.diff(self.longitudes).max())

    def nodes(self) -> tuple[Doubles, Doubles, Doubles]:
        """The latitude, longitude and depth of every node, as a function of position takes them."""
        depth, latitude, longitude = np.meshgrid(self.depths, self.latitudes, self.longitudes, indexing="ij")
        return latitude, longitude, depth

    def smoothed(self, values: Doubles, planet_radius: float, *, transposed: bool = False) -> Doubles:
        """Gaussian means along the parallels, the meridians and the radius; or the transpose of that linear map."""
        horizontal, vertical = self.smoothing
        km_per_degree = np.radians(planet_radius)

        def mean(axis: Doubles, width: float, period: float | None = None) -> Doubles:
            matrix = _gaussian_mean(axis, width, period)
            return matrix.T if transposed else matrix

        def along_parallels(values: Doubles) -> Doubles:
            widths = horizontal / (km_per_degree * np.cos(np.radians(self.latitudes)))
            rows = [values[:, row] @ mean(self.longitudes, width, 360).T for row, width in enumerate(widths)]
            return np.stack(rows, axis=1)

        def across(values: Doubles) -> Doubles:
            rows = mean(self.latitudes, horizontal / km_per_degree) @ values
            return np.tensordot(mean(self.depths, vertical), rows, 1)

        return along_parallels(across(values)) if transposed else across(along_parallels(values))


class Interpolation:
    """The linear map from a grid's values to some points."""

    def __init__(
        self, grid: Grid, latitude: NDArray[np.floating], longitude: NDArray[np.floating], depth: NDArray[np.floating]
    ) -> None:
        self._shape, self._count = grid.shape, depth.size
        west = grid.longitudes[0]
        axes = grid.depths, grid.latitudes, np.append(grid.longitudes, [west + 360] * grid.is_closed)
        # A point on the western edge must not be rounded to the other end.
        slack = 1e-4
        places = depth, latitude, (longitude - west + slack) % 360 + west - slack
        within = [(axis[0] - slack <= x) & (x <= axis[-1] + slack) for axis, x in zip(axes, places, strict=True)]
        self._inside = np.flatnonzero(np.logical_and.reduce(within))
        self._cells = []
        for axis, place in zip(axes, places, strict=True):
            index = np.interp(place[self._inside], axis, np.arange(axis.size))
            lower = np.minimum(index.astype(np.int32), axis.size - 2)
            self._cells.append((lower, (index - lower).astype(np.float32)))

    def _corners(self) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float32]]]:
        ends = [((lower, 1 - part), (lower + 1, part)) for lower, part in self._cells]
        for (k, down), (j, north), (i, east) in itertools.product(*ends):
            yield np.ravel_multi_index((k, j, i), self._shape, mode="wrap"), down * north * east

    def __call__(self, values: Doubles) -> Doubles:
        on_points = np.zeros(self._count)
        on_points[self._inside] = sum(weight * values.take(node) for node, weight in self._corners())
        return on_points

    def transposed(self, on_points: Doubles) -> Doubles:
        inside, total = on_points[self._inside], np.zeros(self._shape)
        for node, weight in self._corners():
            total += np.bincount(node, weight * inside, total.size).reshape(self._shape)
        return total


def _axis(name: str, values: ArrayLike) -> Doubles:
    axis = np.array(values, float)
    if axis.ndim != 1 or axis.size < 2 or not np.isfinite(axis).all() or (np.diff(axis) <= 0).any():
        raise InputError(f"error: the grid's {name} are {axis}\n    allowed: two or more numbers that rise")
    return axis


def _gaussian_mean(axis: Doubles, width: float, period: float | None) -> Doubles:
    """Each row has the weights of one node's mean. A node counts by the length that it stands for."""
    if width == 0:
        return np.eye(axis.size)
    apart = axis - axis[:, None]
    if period:
        apart = (apart + period / 2) % period - period / 2
    weights: Doubles = np.exp(-0.5 * (apart / width) ** 2) * np.gradient(axis)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights
