"""Depth maps and cross-sections of a model or a kernel, in the slice files of crust and mantle."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.io import FortranFile

from .maps import GlobeView, Map, View, angle_between, directions, great_circle, places_of, unit, view_around
from .program import Floats, Layout, PathLike, call_program, refusal
from .style import ACCENT, INK, OUTSIDE, RED_TO_BLUE, SOURCE, STATION, new_figure, styled, typical_peak

UNITS = {"rho": "g/cm³", "mu0": "GPa"} | dict.fromkeys(["vp", "vpv", "vph", "vs", "vsv", "vsh"], "km/s")
PIXELS = 60_000


class SliceField:
    """One name's files in a folder. With `reference` it is the difference in per cent from that folder's."""

    def __init__(
        self,
        name: str,
        folder: PathLike,
        mesh: PathLike | None = None,
        reference: PathLike | None = None,
        radius: float = 6371,
    ) -> None:
        self.name, self.folder, self.reference, self.radius = name, Path(folder), reference, radius
        pattern = "proc*_reg1_solver_data.bin"
        candidates = [self.folder, Path("DATABASES_MPI")] if mesh is None else [Path(mesh)]
        self.mesh = next((one for one in candidates if any(one.glob(pattern))), candidates[0])
        if not any(self.mesh.glob(pattern)):
            allowed = "--mesh with the LOCAL_PATH of a run with SAVE_MESH_FILES = .true., or of a run for kernels"
            raise refusal(self.mesh, "has no proc000000_reg1_solver_data.bin", allowed)
        self.sample(np.zeros((0, 3)), np.zeros(0))  # so that a file is refused before it is read here
        self.points = np.concatenate([_some_points(file) for file in sorted(self.mesh.glob(pattern))])
        self.deepest = radius * (1 - float(np.linalg.norm(self.points, axis=1).min()))

    def sample(self, vectors: Floats, depths: Floats) -> Floats:
        """[direction, depth], at depths in km below the surface. NaN is outside the mesh."""
        rows = np.column_stack([np.repeat(places_of(vectors), len(depths), 0), np.tile(depths, len(vectors))])
        with tempfile.NamedTemporaryFile("w") as places:
            places.write("%.5f %.5f %.3f\n" * len(rows) % tuple(rows.ravel()))
            places.flush()

            def values_in(folder: PathLike) -> Floats:
                options = f"--mesh={self.mesh}", f"--radius={self.radius}", "--"
                text = call_program("field", "sample", *options, self.name, folder, places.name)
                return np.array(text.split(), float).reshape(len(vectors), len(depths))

            values = values_in(self.folder)
            return values if self.reference is None else _per_cent(values, values_in(self.reference))

    def view(self, longitude: float | None = None) -> View:
        return view_around(unit(self.points), longitude, margin=0.01)

    def label(self, relative: bool) -> str:
        if self.reference is not None:
            return f"{self.name}, difference from {Path(self.reference).absolute().name} (%)"
        if relative:
            return f"{self.name}, difference from the mean at each depth (%)"
        unit_name = "per km³" if "kernel" in self.name else UNITS.get(self.name)
        return f"{self.name} ({unit_name})" if unit_name else self.name


def _some_points(file: Path) -> Floats:
    """Enough of a slice's points to show its extent, in units of the radius."""
    with FortranFile(file) as records:
        records.read_ints(), records.read_ints()
        points = np.stack([records.read_reals("f4") for _ in range(3)], -1)
    ends = [*points.argmin(0), *points.argmax(0), np.linalg.norm(points, axis=1).argmin()] if len(points) else []
    return np.concatenate([points[:: 1 + len(points) // 20_000], points[ends]]).astype(float)


def _per_cent(values: Floats, reference: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return 100 * (values / reference - 1)


def _from_mean(values: Floats) -> Floats:
    """Of [place, depth]."""
    return _per_cent(values, np.ma.masked_invalid(values).mean(0).filled(np.nan))


def _colours(values: Floats, is_signed: bool, limits: Sequence[float] | None, colours: str | None) -> dict[str, Any]:
    finite = values[np.isfinite(values)]
    if limits is not None:
        low, high = sorted(limits)
    elif is_signed or finite.min() < 0:
        high = max(typical_peak(finite, 99.8 if is_signed else 98), 1e-3 * is_signed) or 1
        low = -high
    else:
        low, high = np.percentile(finite, [0.2, 99.8])
        low, high = min(low, 0.9995 * high), max(high, 1.0005 * low)  # round-off is no structure
    return {"vmin": low, "vmax": high, "cmap": colours or RED_TO_BLUE}


def _colour_bar(figure: Figure, picture: Any, axes: Any, label: str, shrink: float) -> None:
    bar = figure.colorbar(picture, ax=axes, location="bottom", shrink=shrink, aspect=28, pad=0.03, extend="both")
    bar.set_label(label)
    bar.locator = MaxNLocator(5)


@styled
def depth_maps(
    field: SliceField,
    depths: Sequence[float] = (100,),
    relative: bool = False,
    limits: Sequence[float] | None = None,
    colours: str | None = None,
    layout: Layout | None = None,
    longitude: float | None = None,
) -> Figure:
    """A panel for each depth. `lehmann plot depth --help` explains the arguments."""
    allowed = f"0 to about {field.deepest:.0f} km"
    if min(depths) < 0 or max(depths) > field.radius:
        raise refusal(
            "--depths", f"{min(depths) if min(depths) < 0 else max(depths):g} km is outside the mesh", allowed
        )
    view = field.view(layout.centroid[1] if longitude is None and layout else longitude)
    pixels = view.pixels(PIXELS)
    values = field.sample(pixels.reshape(-1, 3), np.array(depths, float))
    for depth, layer in zip(depths, values.T, strict=True):
        if np.isnan(layer).all():
            raise refusal("--depths", f"{depth:g} km is outside the mesh", allowed)
    if relative:
        values = _per_cent(values, np.nanmean(values[view.shown(PIXELS)], 0))  # the pixels have equal areas

    columns = min(len(depths), 2 if view.aspect < 0.7 or len(depths) == 4 else 3)
    rows, width = (
        -(-len(depths) // columns),
        min(8, 6 / view.aspect) if columns == 1 else 10.5 / max(columns, 2.5 * view.aspect),
    )
    figure = new_figure(columns * width, rows * (width * view.aspect + 0.95))
    for n, (depth, layer) in enumerate(zip(depths, values.T, strict=True)):
        chart = Map(figure.add_subplot(rows, columns, n + 1), view)
        scale = _colours(layer, relative or field.reference is not None, limits, colours)
        picture = chart.image(layer.reshape(pixels.shape[:2]), **scale)
        if layout.is_earth if layout else field.radius == 6371:
            chart.coasts()
        if layout:
            chart.sites(layout, 1 if columns == 1 else 0.5)
        chart.axes.set_title(f"{depth:g} km")
        _colour_bar(figure, picture, chart.axes, field.label(relative), 0.6)
    return figure


class _Cut:
    """Where angles from the start [radians] and depths [km] are drawn: as the sector that they are, or flat."""

    def __init__(self, length: float, deepest: float, radius: float) -> None:
        self.length, self.deepest, self.radius = length, deepest, radius
        self.is_flat = length < np.radians(25) or deepest < 0.06 * length * radius

    def at(self, angles: Any, depths: Any) -> tuple[Floats, Floats]:
        angles, depths = np.broadcast_arrays(angles, depths)
        if self.is_flat:
            return np.degrees(angles), depths
        turn, radii = angles - self.length / 2, self.radius - depths
        return radii * np.sin(turn), radii * np.cos(turn)

    def frame(self, axes: Axes) -> None:
        if self.is_flat:
            axes.set(xlabel="Distance (degrees)", ylabel="Depth (km)", ylim=(self.deepest, 0))
            axes.set(xlim=(0, np.degrees(self.length)), facecolor=OUTSIDE)
            return
        axes.set_aspect("equal")
        axes.set_axis_off()
        arc = np.linspace(0, self.length, 200)
        rim = self.at(np.r_[arc, arc[::-1], 0], np.r_[0 * arc, 0 * arc + self.deepest, 0])
        axes.fill(*rim, color=OUTSIDE, linewidth=0, zorder=-1)
        axes.plot(*rim, color=INK, linewidth=0.7)
        for angle in MaxNLocator(8, steps=[1, 1.5, 2, 3, 6, 10]).tick_values(0, np.degrees(self.length))[1:]:
            if np.radians(angle) < 0.97 * self.length:
                x, y = self.at(np.radians(angle), -self.length * self.radius * np.array([0, 0.005, 0.02]))
                axes.plot(x[:2], y[:2], color=INK, linewidth=0.7)
                axes.text(x[2], y[2], f"{angle:g}°", ha="center", va="center", size=8)
        for depth in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, self.deepest)[1:]:
            if depth <= self.deepest:
                axes.plot(*self.at(arc, depth), color=INK, linewidth=0.3, alpha=0.4, dashes=(6, 6))
                x, y = self.at(0, depth)
                axes.annotate(
                    f"{depth:g} km",
                    (float(x), float(y)),
                    (-4, -2),
                    textcoords="offset points",
                    ha="right",
                    va="top",
                    size=8,
                )


@styled
def cross_section(
    field: SliceField,
    start: Sequence[float],
    end: Sequence[float],
    deepest: float | None = None,
    relative: bool = False,
    limits: Sequence[float] | None = None,
    colours: str | None = None,
    source_depth: float | None = None,
) -> Figure:
    """Under the shorter arc between two places. With `source_depth` these are marked as a source and a station."""
    if max(abs(start[0]), abs(end[0])) > 90:
        raise refusal("--path", f"a latitude of {max(start[0], end[0], key=abs):g} is not allowed", "-90 to 90 degrees")
    first, last = directions(start), directions(end)
    length = angle_between(first, last)
    if not 1e-5 < length < np.pi - 1e-5:
        raise refusal("--path", "its ends fix no great circle", "two places that are neither the same nor opposite")
    cut = _Cut(length, min(deepest or np.inf, field.deepest), field.radius)
    angles, depths = np.linspace(0, length, 400), np.linspace(0, cut.deepest, 200)
    path = great_circle(first, last, angles)
    values = field.sample(path, depths)
    if np.isnan(values).all():
        raise refusal("--path", "it misses the mesh", "latitude and longitude of its start, and then of its end")
    values = _from_mean(values) if relative else values

    figure = new_figure(9.5, 4.2)
    axes, locator = figure.subplots(1, 2, width_ratios=[4.2, 1])
    if relative and limits is None:  # the crust varies ten times as much as the mantle, and must not set the scale
        limits = [sign * max(typical_peak(values, 96), 1e-3) for sign in (-1, 1)]
    scale = _colours(values, relative or field.reference is not None, limits, colours)
    picture = axes.pcolormesh(*cut.at(angles[:, None], depths), values, shading="gouraud", rasterized=True, **scale)
    cut.frame(axes)
    ends = [{"marker": "o", "facecolor": colour, "edgecolor": INK, "zorder": 6} for colour in (ACCENT, "white")]
    sizes, ends = ((40, 40), ends) if source_depth is None else ((200, 70), [SOURCE, STATION])
    _colour_bar(figure, picture, axes, field.label(relative), 0.55)

    chart = Map(locator, GlobeView(path[200]) if length > 0.5 else view_around(path, margin=0.3), labels=False)
    if field.radius == 6371:
        chart.coasts(relief=True, width=0.3, pixels=40_000)
    chart.line(path, color=INK, linewidth=1.3, zorder=5)
    for angle, depth, place, size, look in zip(
        (0, length), (source_depth or 0, 0), (start, end), sizes, ends, strict=True
    ):
        axes.scatter(*cut.at(angle, depth), s=size, clip_on=False, **look)
        chart.marks([place], size / 2, **look)
    return figure
