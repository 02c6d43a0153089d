"""Maps of the sphere. Each pixel knows its direction, so whatever is a function of direction can be drawn."""

from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Polygon
from matplotlib.path import Path as Outline
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import map_coordinates, spline_filter

from .program import Floats, Layout
from .style import FAINT, INK, OUTSIDE, SOURCE, STATION

RELIEF = LinearSegmentedColormap.from_list(
    "relief", [(0, "#a9c7de"), (0.4999, "#e4f0f7"), (0.5, "#edeadc"), (0.65, "#d9ceb2"), (1, "#ab977a")], N=512
)


def directions(places: ArrayLike) -> Floats:
    """Unit vectors [..., 3] of (latitude, longitude) in degrees."""
    latitude, longitude = np.moveaxis(np.radians(np.asarray(places, float)), -1, 0)
    return np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], -1)


def places_of(vectors: Floats) -> Floats:
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.asarray(np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], -1)))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def angle_between(first: Floats, second: Floats) -> float:
    return float(np.arctan2(np.linalg.norm(np.cross(first, second)), first @ second))


def great_circle(start: Floats, towards: Floats, angles: Floats) -> Floats:
    """The directions at these angles [radians] from `start`."""
    along = unit(np.cross(np.cross(start, towards), start))
    return np.asarray(np.cos(angles)[:, None] * start + np.sin(angles)[:, None] * along)


@cache
def _etopo20() -> Floats:
    """The coefficients of its cubic spline, with eight more columns on each side."""
    rows = np.fromfile(Path(__file__).with_name("etopo20.i16"), "<i2").reshape(540, 1080)
    return np.asarray(spline_filter(np.pad(rows, ((0, 0), (8, 8)), "wrap")))


def elevation(vectors: Floats) -> Floats:
    """The Earth's, in m, from the built-in grid of 20 minutes of arc."""
    latitude, longitude = np.moveaxis(places_of(vectors), -1, 0)
    nodes = [3 * (latitude + 90) - 0.5, 3 * (longitude % 360) + 7.5]
    return np.asarray(map_coordinates(_etopo20(), nodes, mode="mirror", prefilter=False))


class View(ABC):
    """A projection, and the part of its plane that is shown."""

    extent: tuple[float, float, float, float]
    """Left, right, bottom and top."""

    @abstractmethod
    def project(self, vectors: Floats) -> Floats:
        """x and y [..., 2]; NaN for what is hidden."""

    @abstractmethod
    def look(self, x: Floats, y: Floats) -> Floats:
        """The directions at points of the plane."""

    @abstractmethod
    def outline(self) -> Floats: ...

    @property
    def aspect(self) -> float:
        """Height over width."""
        return (self.extent[3] - self.extent[2]) / (self.extent[1] - self.extent[0])

    def _grid(self, count: int) -> tuple[Floats, Floats]:
        columns = round((count / self.aspect) ** 0.5)
        edges = np.linspace(*self.extent[:2], columns + 1), np.linspace(*self.extent[2:], count // columns + 1)
        x, y = np.meshgrid(*((along[1:] + along[:-1]) / 2 for along in edges))
        return x, y

    def pixels(self, count: int) -> Floats:
        """The directions [row, column, 3] of about `count` pixels, from the bottom up."""
        return self.look(*self._grid(count))

    def shown(self, count: int) -> NDArray[np.bool_]:
        """Which of them, in one row, are within the outline."""
        return Outline(self.outline()).contains_points(np.stack(self._grid(count), -1).reshape(-1, 2))


class WorldView(View):
    """Equal Earth (Šavrič, Patterson & Jenny 2019): y is a polynomial of θ, with sin θ = (√3/2) sin(latitude)."""

    HEIGHT = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])

    def __init__(self, longitude: float) -> None:
        self.longitude = longitude
        right, top = np.pi * float(self._parallel(np.zeros(1))[0]), float(self.HEIGHT(np.pi / 3))
        self.extent = (-right, right, -top, top)

    def _parallel(self, theta: Floats) -> Floats:
        """The length of a radian of longitude."""
        return np.asarray(2 * np.cos(theta) / (3**0.5 * self.HEIGHT.deriv()(theta)))

    def project(self, vectors: Floats) -> Floats:
        longitude = np.radians((places_of(vectors)[..., 1] - self.longitude + 180) % 360 - 180)
        theta = np.arcsin(3**0.5 / 2 * vectors[..., 2])
        return np.stack([longitude * self._parallel(theta), self.HEIGHT(theta)], -1)

    def look(self, x: Floats, y: Floats) -> Floats:
        table = np.linspace(-np.pi / 3, np.pi / 3, 2001)
        theta = np.interp(y, self.HEIGHT(table), table)
        latitude = np.arcsin(np.clip(2 / 3**0.5 * np.sin(theta), -1, 1))
        return directions(
            np.degrees(np.stack([latitude, x / self._parallel(theta)], -1)) + np.array([0, self.longitude])
        )

    def outline(self) -> Floats:
        theta = np.linspace(-np.pi / 3, np.pi / 3, 91)
        east = np.stack([np.pi * self._parallel(theta), self.HEIGHT(theta)], -1)
        return np.concatenate([east, -east])


class AzimuthalView(View):
    """A projection in which a point's distance from the middle depends only on its angle from `centre`."""

    def __init__(self, centre: Floats) -> None:
        longitude = np.arctan2(centre[1], centre[0])
        east = np.array([-np.sin(longitude), np.cos(longitude), 0])
        self.axes = np.array([east, np.cross(centre, east), centre])


class GlobeView(AzimuthalView):
    """The hemisphere that is seen from far away."""

    extent = (-1.0, 1.0, -1.0, 1.0)

    def project(self, vectors: Floats) -> Floats:
        local = vectors @ self.axes.T
        return np.where(local[..., 2:] >= 0, local[..., :2], np.nan)

    def look(self, x: Floats, y: Floats) -> Floats:
        return unit(np.stack([x, y, np.sqrt(np.maximum(1 - x**2 - y**2, 0))], -1) @ self.axes)

    def outline(self) -> Floats:
        angles = np.linspace(0, 2 * np.pi, 181)
        return np.stack([np.cos(angles), np.sin(angles)], -1)


class RegionView(AzimuthalView):
    """Lambert's equal-area projection, of a rectangle around some directions."""

    def __init__(self, around: Floats, margin: float) -> None:
        super().__init__(unit(around.mean(0)))
        points = self.project(around)
        size = np.maximum(np.ptp(points, axis=0), max(np.ptp(points, axis=0).max() / 2.5, 1e-3))
        middle, half = (points.max(0) + points.min(0)) / 2, size / 2 + margin * size.max()
        self.extent = (middle[0] - half[0], middle[0] + half[0], middle[1] - half[1], middle[1] + half[1])

    def project(self, vectors: Floats) -> Floats:
        local = vectors @ self.axes.T
        return np.asarray(local[..., :2] * np.sqrt(2 / np.maximum(1 + local[..., 2:], 1e-9)))

    def look(self, x: Floats, y: Floats) -> Floats:
        square = np.minimum(x**2 + y**2, 4)
        shrink = np.sqrt(1 - square / 4)
        return np.asarray(np.stack([x * shrink, y * shrink, 1 - square / 2], -1) @ self.axes)

    def outline(self) -> Floats:
        left, right, bottom, top = self.extent
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


def view_around(vectors: Floats, longitude: float | None = None, margin: float = 0.04) -> View:
    """Of a region if these directions lie within 75° of their middle; else of the world, centred on `longitude`."""
    mean = vectors.mean(0)
    if (vectors @ mean).min() > np.cos(np.radians(75)) * np.linalg.norm(mean):
        return RegionView(vectors, margin)
    return WorldView(longitude or 0)


class Map:
    """A view on matplotlib's axes."""

    def __init__(self, axes: Axes, view: View, labels: bool = True) -> None:
        self.axes, self.view = axes, view
        self.frame = Polygon(view.outline(), fill=False, edgecolor=INK, linewidth=0.7, zorder=5, clip_on=False)
        axes.add_patch(self.frame)
        axes.add_patch(Polygon(view.outline(), facecolor=OUTSIDE, linewidth=0, zorder=-1))
        axes.set(xlim=view.extent[:2], ylim=view.extent[2:], aspect="equal", xticks=[], yticks=[])
        axes.set_autoscale_on(False)
        axes.spines[:].set_visible(False)
        self._draw_graticule(labels and isinstance(view, RegionView))

    def image(self, values: Floats, **options: Any) -> Any:
        """Of values on the view's pixels."""
        image = self.axes.imshow(values, origin="lower", extent=self.view.extent, interpolation="bilinear", **options)
        image.set_clip_path(self.frame)
        return image

    def line(self, vectors: Floats, **options: Any) -> None:
        """Through directions that are close together. NaN, or the world's edge, breaks it."""
        points = self.view.project(vectors)
        jumps = np.flatnonzero(np.abs(np.diff(points[:, 0])) > 1) + 1
        (line,) = self.axes.plot(*np.insert(points, jumps, np.nan, axis=0).T, **options)
        line.set_clip_path(self.frame)

    def marks(self, places: ArrayLike, size: float, **options: Any) -> None:
        x, y = self.view.project(directions(places)).reshape(-1, 2).T
        self.axes.scatter(x, y, s=size, **options)

    def coasts(self, relief: bool = False, width: float = 0.45, pixels: int = 150_000) -> None:
        heights = elevation(self.view.pixels(pixels))
        if relief:
            self.image(heights, cmap=RELIEF, vmin=-6000, vmax=6000, zorder=0)
        if heights.min() < 0 < heights.max():
            lines = self.axes.contour(
                heights, [0], origin="lower", extent=self.view.extent, colors=FAINT if relief else INK, linewidths=width
            )
            lines.set_clip_path(self.frame)

    def sites(self, layout: Layout, scale: float = 1) -> None:
        """The stations and the sources."""
        self.marks(
            layout.station_places(), scale * float(np.clip(3000 / (len(layout.stations) + 50), 4, 40)), **STATION
        )
        self.marks([layout.centroid], scale * 150, **SOURCE)

    def _draw_graticule(self, labels: bool) -> None:
        places = places_of(self.view.pixels(2500)).reshape(-1, 2)
        middle = places[len(places) // 2, 1]
        places[:, 1] = (places[:, 1] - middle + 180) % 360 - 180 + middle
        low, high = places.min(0), places.max(0)
        low, high = low - (high - low) / 20, high + (high - low) / 20
        for axis in (0, 1):
            if high[axis] - low[axis] > 80:
                ticks = np.arange(-60, 61, 30) if axis == 0 else np.arange(0, 360, 30)
            else:
                ticks = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low[axis], high[axis]))
            along = np.linspace(low[1 - axis], high[1 - axis], 361)
            along = np.clip(along, -90, 90) if axis else np.minimum(along, along[0] + 360)
            crossings: dict[float, str] = {}
            for tick in ticks[np.abs(ticks) < (90, 720)[axis]]:
                vectors = directions(np.stack([np.full_like(along, tick), along][:: 1 - 2 * axis], -1))
                self.line(vectors, color=FAINT, linewidth=0.3, alpha=0.6, zorder=2)
                crossings |= self._crossing(vectors, axis, float(tick)) if labels else {}
            (self.axes.yaxis, self.axes.xaxis)[axis].set_ticks(list(crossings), list(crossings.values()))
        self.axes.tick_params(length=0, labelsize=8, labelcolor=INK)

    def _crossing(self, vectors: Floats, axis: int, angle: float) -> dict[float, str]:
        """Where a parallel meets the left edge, or a meridian the bottom one, with its label."""
        points = self.view.project(vectors)
        side = points[:, axis] - self.view.extent[2 * axis]
        found = [float(points[i, 1 - axis]) for i in np.flatnonzero((side[:-1] < 0) != (side[1:] < 0))]
        low, high = self.view.extent[2 - 2 * axis : 4 - 2 * axis]
        angle = round((angle + 180) % 360 - 180, 6)
        letter = "" if angle in (0, -180) else ("NS", "EW")[axis][angle < 0]
        return {place: f"{abs(angle):g}°{letter}" for place in found if low < place < high}
