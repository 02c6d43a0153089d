"""The look that all pictures share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from .program import Floats

INK, FAINT, ACCENT, OUTSIDE = "#22262b", "#8b929a", "#d1342b", "#e3e5e8"
STATION: dict[str, Any] = {"marker": "^", "facecolor": "#ffd23f", "edgecolor": INK, "linewidth": 0.5, "zorder": 6}
SOURCE: dict[str, Any] = {"marker": "*", "facecolor": ACCENT, "edgecolor": INK, "linewidth": 0.6, "zorder": 7}
# Slow or negative is red, and fast or positive is blue.
_SHADES = ["#67001f", "#c8302a", "#f39a5b", "#fde7bd", "#ffffff", "#d6eaf2", "#7db9d8", "#2a6fb0", "#0b2a5e"]
RED_TO_BLUE = LinearSegmentedColormap.from_list("red_to_blue", _SHADES, N=255)

# Users' names are text, whatever dollars they hold.
SETTINGS = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 10.5,
    "axes.titlepad": 9,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.7,
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
}
styled = mpl.rc_context(SETTINGS)  # type: ignore[arg-type]
"""A decorator for a function that draws."""


def new_figure(width: float, height: float) -> Figure:
    """In inches. It needs no screen."""
    return Figure(figsize=(width, height))


def typical_peak(values: Floats, percentile: float = 99.5) -> float:
    """A colour scale's end that the few largest values, at a source or a station, do not set."""
    sizes = np.abs(values[np.isfinite(values)])
    return float(np.percentile(sizes, percentile) or sizes.max()) if sizes.size else 0.0


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.partial{path.suffix}")
    try:
        write(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
