"""From a parsed command line to a file."""

from argparse import Namespace
from pathlib import Path

import matplotlib as mpl
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from .arguments import suggestion
from .fields import SliceField, cross_section, depth_maps
from .movies import ANIMATED, SurfaceMovie
from .program import Layout, output_folder, refusal
from .records import record_section
from .stations import station_map
from .style import styled, write_whole


def _field_figure(asked: Namespace) -> Figure:
    if asked.colours is not None and asked.colours not in mpl.colormaps:
        fault = f'"{asked.colours}" is not a colour map{suggestion(asked.colours, mpl.colormaps)}'
        raise refusal("--colours", fault, "one of matplotlib's, such as viridis or RdBu")
    field = SliceField(asked.name, asked.folder, asked.mesh, asked.reference, asked.radius)
    look = {"relative": asked.relative, "limits": asked.limits, "colours": asked.colours}
    if asked.picture == "depth":
        layout = None if asked.run is None else Layout.of_output(asked.run)
        return depth_maps(field, asked.depths, layout=layout, longitude=asked.longitude, **look)
    if asked.path is not None:
        return cross_section(field, asked.path[:2], asked.path[2:], asked.deepest, **look)
    layout = Layout.of_output(asked.run)
    if asked.station not in layout.stations:
        fault = f'"{asked.station}" is not in the run{suggestion(asked.station, layout.stations)}'
        raise refusal("--station", fault, "NET.STA of one of its stations")
    end = layout.stations[asked.station].latitude, layout.stations[asked.station].longitude
    figure = cross_section(field, layout.centroid, end, asked.deepest, source_depth=layout.depth, **look)
    figure.suptitle(f"{layout.title()},  to {asked.station}", size=10.5)
    return figure


def _figure(asked: Namespace) -> Figure:
    if asked.picture == "records":
        choices = asked.components, asked.periods, asked.times, asked.stations, round(asked.most), asked.by, asked.gain
        return record_section(asked.run, asked.data, *choices)
    if asked.picture == "map":
        is_output = output_folder(asked.run) == Path(asked.run)
        return station_map(
            Layout.of_output(asked.run) if is_output else Layout.of_input(asked.run, asked.set), asked.names
        )
    if asked.picture == "movie":
        movie = SurfaceMovie(asked.run, asked.component, asked.globe)
        return movie.show(movie.nearest_frame(asked.time), asked.limit)
    return _field_figure(asked)


@styled
def draw(asked: Namespace) -> Path:
    """Returns the file that it wrote."""
    is_animated = asked.picture == "movie" and asked.time is None
    path: Path = asked.output or Path(asked.picture + (".gif" if is_animated else ".png"))
    allowed = ANIMATED if is_animated else [f".{kind}" for kind in FigureCanvasBase.get_supported_filetypes()]
    if path.suffix.lower() not in allowed:
        raise refusal(path, "is no name for this picture", f"one that ends in {', '.join(allowed)}")
    if asked.dpi is not None and not 10 <= asked.dpi <= 1200:
        raise refusal("--dpi", f"{asked.dpi:g} is not allowed", "10 to 1200")
    if is_animated:
        movie = SurfaceMovie(asked.run, asked.component, asked.globe)
        movie.figure.set_dpi(asked.dpi or movie.figure.dpi)
        movie.save(path, asked.rate, asked.limit)
    else:
        figure = _figure(asked)
        write_whole(path, lambda file: figure.savefig(file, dpi=asked.dpi or "figure"))
    return path
