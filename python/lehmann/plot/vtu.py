"""The frames of Lehmann's movies: VTK's XML, with the raw bytes of the arrays after it."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from .program import refusal

Arrays = dict[str, NDArray[Any]]


def frames_of(index: Path) -> list[tuple[float, Path]]:
    """The times and files that a .pvd file lists."""
    entries = ElementTree.parse(index).iter("DataSet")
    return [(float(entry.attrib["timestep"]), index.parent / entry.attrib["file"]) for entry in entries]


def _read_piece(file: Path) -> Arrays:
    head, _, appendix = file.read_bytes().partition(b'<AppendedData encoding="raw">\n_')
    arrays = {}
    try:
        for entry in ElementTree.fromstring(head + b"</VTKFile>").iter("DataArray"):
            offset, kind = int(entry.attrib["offset"]), np.dtype(entry.attrib["type"].lower())
            length = int(np.frombuffer(appendix, np.uint64, 1, offset)[0])
            values = np.frombuffer(appendix, kind, length // kind.itemsize, offset + 8)
            arrays[entry.attrib["Name"]] = values.reshape(-1, int(entry.attrib["NumberOfComponents"]))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise refusal(file, "is damaged", "a frame as Lehmann writes it") from error
    return arrays


def read_frame(file: Path) -> Arrays:
    """Each array by its name, as [row, component]. The pieces of several ranks are joined."""
    if file.suffix != ".pvtu":
        return _read_piece(file)
    pieces = [_read_piece(file.parent / piece.attrib["Source"]) for piece in ElementTree.parse(file).iter("Piece")]
    first_point = 0
    for piece in pieces:
        piece["connectivity"] = piece["connectivity"] + first_point
        first_point += len(piece["Points"])
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
