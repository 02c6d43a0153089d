"""The map of a run: its source, its stations and its chunks."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from .maps import Map, angle_between, directions, great_circle, view_around
from .program import Floats, Layout
from .style import ACCENT, INK, SOURCE, STATION, new_figure, styled

MOST_NAMES, MOST_PATHS = 40, 500


def radiation(moment: Floats, east: Floats, north: Floats) -> Floats:
    """The P wave's n·M n on the lower hemisphere, in equal-area projection on the unit disc."""
    rr, tt, pp, rt, rp, tp = moment
    square = np.minimum(east**2 + north**2, 1)
    ray = np.stack([square - 1, -north * np.sqrt(2 - square), east * np.sqrt(2 - square)], -1)  # up, south, east
    return np.asarray(np.einsum("...i,ij,...j", ray, np.array([[rr, rt, rp], [rt, tt, tp], [rp, tp, pp]]), ray))


def _beachball(axes: Axes, moment: Floats, centre: Floats, radius: float) -> None:
    east, north = np.meshgrid(*[np.linspace(-1, 1, 81)] * 2)
    rim = Circle((centre[0], centre[1]), radius, fill=False, edgecolor=INK, linewidth=0.7, zorder=9)
    axes.add_patch(rim)
    x, y, motion = centre[0] + radius * east, centre[1] + radius * north, radiation(moment, east, north)
    sides = axes.contourf(x, y, motion / np.abs(moment).max(), [-9, 0, 9], colors=["white", ACCENT], zorder=8)
    sides.set_clip_path(rim)


def _name_stations(axes: Axes, names: list[str], points: Floats, inch: float) -> None:
    """Above each station; below it if the name of another is there."""
    taken = np.zeros((0, 2))
    for name, point in zip(names, points, strict=True):
        for side in (1, -1):
            middle = point + np.array([0, 0.11 * inch * side])
            is_free = (np.abs(taken - middle) > np.array([0.055 * len(name), 0.1]) * inch).any(1).all()
            if is_free and middle[1] < axes.get_ylim()[1]:
                break
        taken = np.vstack([taken, middle])
        axes.text(middle[0], middle[1], name, ha="center", va="center", size=6.5, zorder=10)


@styled
def station_map(layout: Layout, names: bool | None = None) -> Figure:
    """Stations get their `names` by default if there are few."""
    source, stations = directions(layout.centroid), directions(layout.station_places())
    edges = [directions(chunk) for chunk in layout.chunks]
    view = view_around(np.concatenate([[source], stations, *edges]), layout.centroid[1], margin=0.08)
    width = min(9, 6.5 / view.aspect)
    figure = new_figure(width, width * view.aspect + 0.4)
    chart = Map(figure.subplots(), view)
    if layout.is_earth:
        chart.coasts(relief=True, pixels=400_000)
    for station in stations if len(stations) <= MOST_PATHS else []:
        if 1e-6 < (angle := angle_between(source, station)) < np.pi - 1e-6:
            path = great_circle(source, station, np.linspace(0, angle, 100))
            chart.line(path, color=ACCENT, linewidth=0.5, alpha=0.4, zorder=3)
    for edge in edges:
        chart.line(edge, color=INK, linewidth=1.3, zorder=4)

    chart.marks(layout.station_places(), float(np.clip(4000 / (len(stations) + 50), 4, 50)), **STATION)
    if len(stations) <= MOST_NAMES if names is None else names:
        inch = (view.extent[1] - view.extent[0]) / width
        _name_stations(chart.axes, list(layout.stations), view.project(stations), inch)
    if len(layout.sources) > 1:
        chart.marks(layout.sources, 5, color=ACCENT, linewidth=0, zorder=6)
    if layout.moment.any():
        _beachball(chart.axes, layout.moment, view.project(source), 0.14 / width * (view.extent[1] - view.extent[0]))
    else:
        chart.marks([layout.centroid], 180, **SOURCE)
    chart.axes.set_title(f"{layout.title()};  {len(stations)} station{'s' * (len(stations) != 1)}")
    return figure
