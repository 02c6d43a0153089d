"""The waves on the surface, from the frames of MOVIE_SURFACE."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from .maps import GlobeView, Map, View, directions, unit, view_around
from .program import Floats, Layout, PathLike, output_folder, refusal
from .style import INK, RED_TO_BLUE, new_figure, styled, typical_peak, write_whole
from .vtu import frames_of, read_frame

ANIMATED = (".gif", ".webp", ".apng")


def pixel_weights(points: Floats, cells: NDArray[Any], pixels: Floats) -> csr_array:
    """The matrix that interpolates from the corners of quadrilaterals to directions. Rows outside them are empty."""
    triangles = np.concatenate([cells[:, [0, 1, 2]], cells[:, [0, 2, 3]]])
    corners = unit(points)[triangles]
    inverses = np.linalg.inv(corners.transpose(0, 2, 1))
    middles = unit(corners.mean(1))
    reach = np.linalg.norm(corners - middles[:, None], axis=-1).max()
    _, nearest = KDTree(middles).query(pixels, k=range(1, 13), distance_upper_bound=reach)
    found, weights = np.full(len(pixels), -1), np.zeros((len(pixels), 3))
    for candidates in nearest.T:
        rows = np.flatnonzero((found < 0) & (candidates < len(triangles)))
        trial = np.einsum("nij,nj->ni", inverses[candidates[rows]], pixels[rows])
        hit = trial.min(1) > -1e-3
        found[rows[hit]], weights[rows[hit]] = candidates[rows[hit]], trial[hit] / trial[hit].sum(1, keepdims=True)
    rows = np.flatnonzero(found >= 0)
    entries = np.repeat(rows, 3), triangles[found[rows]].ravel()
    return csr_array((weights[rows].ravel(), entries), shape=(len(pixels), len(points)))


class SurfaceMovie:
    """One component of a run's surface movie. `globe` is the place above which to look at a hemisphere."""

    @styled
    def __init__(self, run: PathLike = ".", component: str = "Z", globe: Sequence[float] | None = None) -> None:
        if globe and abs(globe[0]) > 90:
            raise refusal("--globe", f"a latitude of {globe[0]:g} is not allowed", "-90 to 90 degrees")
        index = output_folder(run) / "movie_surface.pvd"
        self.frames = frames_of(index) if index.exists() else []
        if not self.frames:
            raise refusal(index, "is missing, or has no frames", "a finished run with MOVIE_SURFACE = .true.")
        layout, first = Layout.of_output(run), read_frame(self.frames[0][1])
        self._array = ("velocity_" if "velocity_Z" in first else "displacement_") + component
        self._unit = "m/s" if "velocity_Z" in first else "m"
        points = first["Points"].astype(float)
        view: View = GlobeView(directions(globe)) if globe else view_around(unit(points), layout.centroid[1], 0.01)
        pixels = view.pixels(160_000)
        self._weights = pixel_weights(points, first["connectivity"].reshape(-1, 4), pixels.reshape(-1, 3))
        self._outside = np.where(self._weights.sum(1) > 0, 0, np.nan).reshape(pixels.shape[:2])

        width = min(6.4, 4.2 / view.aspect)
        self.figure: Figure = new_figure(width, width * view.aspect + 0.55)
        chart = Map(self.figure.subplots(), view)
        self._picture = chart.image(self._outside, cmap=RED_TO_BLUE, vmin=-1, vmax=1)
        if layout.is_earth:
            chart.coasts(width=0.35)
        chart.sites(layout, 0.5)
        self._clock = chart.axes.set_title("0 s", loc="left")
        self._scale = chart.axes.set_title(self._array, loc="right", size=8, color=INK)
        self.figure.suptitle(layout.title(), size=9)

    def _values(self, frame: int) -> Floats:
        return read_frame(self.frames[frame][1])[self._array][:, 0].astype(float)

    def show(self, frame: int, limit: float | None = None) -> Figure:
        """Draws a frame. The colours end at `limit`, by default near the frame's largest value."""
        values = self._values(frame)
        limit = limit or typical_peak(values) or 1
        self._picture.set_data((self._weights @ values).reshape(self._outside.shape) / limit + self._outside)
        self._clock.set_text(f"{self.frames[frame][0]:.0f} s")
        self._scale.set_text(f"{self._array.replace('_', ' ')}: ±{limit:.1e} {self._unit}")
        return self.figure

    def nearest_frame(self, time: float) -> int:
        return int(np.argmin([abs(when - time) for when, _ in self.frames]))

    def _images(self, limit: float | None) -> Iterator[Image.Image]:
        # The colours follow the waves as they weaken, but never amplify what comes before them.
        peaks = np.array([typical_peak(self._values(frame)) for frame in range(len(self.frames))])
        limits = np.maximum(np.maximum.accumulate(peaks[::-1])[::-1], 0.02 * peaks.max())
        canvas = FigureCanvasAgg(self.figure)
        for frame, own in enumerate(limits):
            self.show(frame, limit or float(own))
            canvas.draw()  # type: ignore[no-untyped-call]
            self.figure.set_layout_engine("none")
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def save(self, path: PathLike, rate: float = 12, limit: float | None = None) -> None:
        """As GIF, WebP or APNG, by the name's end, at `rate` frames a second."""
        first, *rest = self._images(limit)
        options: dict[str, Any] = {"save_all": True, "append_images": rest, "duration": round(1000 / rate), "loop": 0}
        write_whole(Path(path), lambda file: first.save(file, **options))
