"""What the pictures ask of the lehmann program, which alone reads the input files and the mesh."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

Floats = NDArray[np.float64]
PathLike = str | os.PathLike[str]


def refusal(place: object, fault: str, allowed: str) -> InputError:
    return InputError(f"{place}: error: {fault}\n    allowed: {allowed}")


def call_program(*words: object) -> str:
    """What the program prints. It is LEHMANN_PROGRAM, or else the one on the PATH."""
    command = [os.environ.get("LEHMANN_PROGRAM", "lehmann"), *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise (InputError if done.returncode == 2 else RuntimeError)(done.stderr.strip())
    return done.stdout


@dataclass
class Station:
    latitude: float
    longitude: float
    distance: float
    azimuth: float
    back_azimuth: float


class Layout:
    """Where a run's sources, stations and chunks lie. Angles are in degrees, and a place is (latitude, longitude)."""

    def __init__(self, geojson: str) -> None:
        whole = json.loads(geojson)
        self.is_earth: bool = whole["is_earth"]
        self.shortest_period: float = whole["shortest_period_s"]
        self.stations: dict[str, Station] = {}
        self.chunks: list[Floats] = []
        self.sources: list[tuple[float, float]] = []
        for feature in whole["features"]:
            facts, coordinates = feature["properties"], feature["geometry"]["coordinates"]
            place = (coordinates[1], coordinates[0])
            if facts["kind"] == "chunk":
                self.chunks.append(np.array(coordinates)[:, ::-1])
            elif facts["kind"] == "source":
                self.sources.append(place)
            elif facts["kind"] == "station":
                angles = facts["distance"], facts["azimuth"], facts["back_azimuth"]
                self.stations[facts["name"]] = Station(*place, *angles)
            elif facts["kind"] == "centroid":
                self.centroid: tuple[float, float] = place
                self.name: str = unquote(facts["name"])
                self.time_zero: str = facts["time"]
                self.depth: float = facts["depth_km"]
                self.moment: Floats = np.array(facts["moment_dyne_cm"], float)

    @classmethod
    def of_input(cls, run: PathLike, overrides: Sequence[str] = ()) -> "Layout":
        """From a run directory's input files as they are now."""
        return cls(call_program("layout", *(f"--set={one}" for one in overrides), Path(run).absolute()))

    @classmethod
    def of_output(cls, run: PathLike) -> "Layout":
        """As the last run had it, or else from the input files."""
        file = output_folder(run) / "layout.geojson"
        return cls(file.read_text()) if file.exists() else cls.of_input(run)

    def station_places(self) -> Floats:
        return np.array([(one.latitude, one.longitude) for one in self.stations.values()]).reshape(-1, 2)

    def title(self) -> str:
        """The event in a line, with Mw after Hanks & Kanamori (1979)."""
        parts = [self.name, f"{self.depth:.4g} km deep"]
        if self.moment.any():
            size = np.sqrt((self.moment**2 @ [1, 1, 1, 2, 2, 2]) / 2)
            parts[1:1] = [self.time_zero[:10], f"Mw {np.log10(size) * 2 / 3 - 10.7:.1f}"]
        return ",  ".join(filter(None, parts))


def output_folder(run: PathLike) -> Path:
    """A run's OUTPUT_FILES. That folder itself, under any name, stands for its run."""
    return Path(run) if (Path(run) / "layout.geojson").exists() else Path(run) / "OUTPUT_FILES"
