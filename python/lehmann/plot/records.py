"""A record section: seismograms by their distance from the source."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .program import Floats, Layout, PathLike, output_folder, refusal
from .style import ACCENT, FAINT, INK, new_figure, styled
from .traces import Seismograms, Trace

COMPONENT_NAMES = {"Z": "vertical", "R": "radial", "T": "transverse", "N": "north", "E": "east"}
Windows = dict[tuple[str, str], list[tuple[float, float]]]


def spread_out(positions: Floats, most: int) -> list[int]:
    """The indices of up to `most` rising positions, each in turn the furthest from those before it."""
    chosen, gaps = [0], np.abs(positions - positions[0])
    while len(chosen) < min(most, len(positions)):
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.abs(positions - positions[chosen[-1]]))
    return sorted(chosen)


def _measured_windows(table: Path) -> Windows:
    windows: Windows = {}
    for line in table.read_text().splitlines() if table.exists() else []:
        if line.strip() and not line.startswith("#"):
            code, component, begin, end = line.split()[:4]
            windows.setdefault((code, component), []).append((float(begin), float(end)))
    return windows


def _name_traces(axes: Axes, codes: Sequence[str], positions: Floats) -> None:
    """On the right, as far as they do not run into each other."""
    low, high = sorted(axes.get_ylim())
    last = -np.inf
    for code, position in zip(codes, positions, strict=True):
        if position - last > (high - low) / 75:
            axes.text(1.01, position, code, transform=axes.get_yaxis_transform(), va="center", size=6.5, color=INK)
            last = position


def _draw_station(
    axes: Axes, traces: list[Trace], colours: list[str], span: Sequence[float], position: float, height: float
) -> None:
    """The synthetic and perhaps the observation, on one scale."""
    shown = [(trace.times >= span[0]) & (trace.times <= span[1]) for trace in traces]
    peak = max(np.abs(trace.values[part]).max(initial=0) for trace, part in zip(traces, shown, strict=True)) or 1
    for n, (trace, part) in enumerate(zip(traces, shown, strict=True)):
        line = trace.times[part], position + height / peak * trace.values[part]
        axes.plot(*line, color=colours[n], linewidth=0.7, zorder=4 - n)


@styled
def record_section(
    run: PathLike = ".",
    data: PathLike | None = None,
    components: str = "Z",
    periods: Sequence[float] | None = None,
    times: Sequence[float] | None = None,
    stations: str = "*",
    most: int = 40,
    by: str = "distance",
    gain: float = 1,
) -> Figure:
    """A panel for each component. `lehmann plot records --help` explains the arguments."""
    layout, folder = Layout.of_output(run), output_folder(run)
    components = components.upper()
    if not components or not set(components) <= set(COMPONENT_NAMES):
        raise refusal("--components", f'"{components}" is not allowed', "letters of Z, R, T, N and E, such as ZRT")
    if periods and min(periods) <= 0:
        raise refusal("--periods", f"{min(periods):g} is not allowed", "two positive periods in s")
    band = (min(periods), max(periods)) if periods else (layout.shortest_period, None)
    synthetics = Seismograms(folder, layout)
    sets = [synthetics] if data is None else [synthetics, Seismograms(Path(data), layout)]
    colours = [INK] if data is None else [ACCENT, INK]
    windows = {} if data is None else _measured_windows(folder / "misfit.txt")

    def position_of(code: str) -> float:
        return float(getattr(layout.stations[code], by))

    codes = [
        code
        for code in sorted(layout.stations, key=position_of)
        if fnmatchcase(code, stations) and any(all(one.has(code, letter) for one in sets) for letter in components)
    ]
    if not codes:
        fault = f'no station like "{stations}" has {components}' + " in both the run and the data" * (data is not None)
        raise refusal(folder, fault, "a pattern such as IU.*, and components that were written")
    available = len(codes)
    codes = [codes[i] for i in spread_out(np.array([position_of(code) for code in codes]), most)]
    positions = np.array([position_of(code) for code in codes])
    height = gain * (np.ptp(positions) or 1) * min(1.1 / len(codes), 0.12)

    figure = new_figure(4.6 + 3 * len(components), float(np.clip(2.5 + 0.2 * len(codes), 4, 8)))
    panels = figure.subplots(1, len(components), sharex=True, sharey=True, squeeze=False)[0]
    for axes, component in zip(panels, components, strict=True):
        for code, position in zip(codes, positions, strict=True):
            if not synthetics.has(code, component):
                continue
            traces = [one.get(code, component).filtered(*band) for one in sets if one.has(code, component)]
            span = sorted(times or (max(traces[0].start, 0), traces[0].times[-1]))
            if not max(span[0], traces[0].start) < min(span[1], traces[0].times[-1]):
                allowed = f"a part of {traces[0].start:g} to {traces[0].times[-1]:g} s"
                raise refusal("--times", f"{span[0]:g} to {span[1]:g} s holds nothing of the record", allowed)
            _draw_station(axes, traces, colours, span, position, height)
            for begin, end in windows.get((code, component), []):
                if end - begin < 0.9 * np.ptp(traces[0].times):  # a window over the whole record says nothing
                    axes.fill_between([begin, end], position - height / 2, position + height / 2, color="#ffe9a8", lw=0)
            axes.set_xlim(span[0], span[1])
        axes.set(xlabel="Time (s)", title=COMPONENT_NAMES[component].capitalize())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", color=FAINT, linewidth=0.3, alpha=0.6)
    panels[0].set(
        ylabel=f"{by.capitalize()} (degrees)", ylim=(positions[0] - 1.3 * height, positions[-1] + 1.3 * height)
    )
    _name_traces(panels[-1], codes, positions)

    words = f"{band[0]:.4g} to {band[1]:.4g} s" if band[1] else f"periods above {band[0]:.3g} s"
    count = f";  {len(codes)} of {available} stations" * (len(codes) < available)
    figure.suptitle(f"{layout.title()};  {words}{count}", size=10.5)
    if data is not None:
        keys = [Line2D([], [], color=colour, linewidth=1) for colour in (INK, ACCENT)]
        figure.legend(keys, ["observed", "synthetic"], loc="outside lower right", ncols=2, frameon=False)
    return figure
