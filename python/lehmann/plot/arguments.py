"""The command line of `lehmann plot`. It imports nothing slow, so that --help is quick."""

import argparse
import difflib
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn


def suggestion(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(known), 1, 0.7)
    return f": is it {nearest[0]}?" if nearest else ""


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return value


class Parser(argparse.ArgumentParser):
    """Its errors have the form of the program's."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\nRun with --help for more information.\n")

    def refuse_unknown_options(self, words: Sequence[str]) -> None:
        known = self._option_string_actions
        for name in (word.partition("=")[0] for word in words if word.startswith("--") and word != "--"):
            if name not in known:
                self.error(f'"{name}" is not an option{suggestion(name, known)}')


def _add_run(parser: Parser) -> None:
    parser.add_argument("run", metavar="DIR", nargs="?", default=".", help="the run directory, or its OUTPUT_FILES")


def _add_records(parser: Parser) -> None:
    _add_run(parser)
    add = parser.add_argument
    add("--data", metavar="PATH", help="observed seismograms to overlay: a folder or an ASDF file")
    add("--components", default="Z", help="a panel for each of these letters of ZRTNE (Z)")
    add("--periods", nargs=2, type=positive, metavar="S", help="a band-pass (all that the mesh resolves)")
    add("--times", nargs=2, type=number, metavar="S", help="the part of the record to show")
    add("--stations", default="*", metavar="PATTERN", help="only stations like this, such as 'IU.*'")
    add("--most", type=positive, default=40, metavar="N", help="show so many, evenly spread (40)")
    add("--by", choices=["distance", "azimuth"], default="distance", help="what orders the stations (distance)")
    add("--gain", type=positive, default=1, help="a factor on the traces' height (1)")


def _add_map(parser: Parser) -> None:
    _add_run(parser)
    add = parser.add_argument
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="override a key of the Par_file")
    add("--names", action=argparse.BooleanOptionalAction, help="name the stations (if there are 40 or fewer)")


def _add_field(parser: Parser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the field, such as vsv or beta_kernel")
    add("folder", metavar="IN", nargs="?", default="DATABASES_MPI", help="its slice files' folder (DATABASES_MPI)")
    add("--mesh", metavar="FOLDER", help="the folder of solver_data.bin (IN, or else DATABASES_MPI)")
    against = parser.add_mutually_exclusive_group().add_argument
    against("--relative", action="store_true", help="show per cent from the mean at each depth")
    against("--reference", metavar="FOLDER", help="show per cent from this folder's field")
    add("--limits", nargs=2, type=number, metavar="VALUE", help="the ends of the colour scale")
    add("--colours", metavar="NAME", help="one of matplotlib's colour maps (red to blue)")
    add("--radius", type=positive, default=6371, metavar="KM", help="the planet's (6371)")


def _add_depth(parser: Parser) -> None:
    _add_field(parser)
    add = parser.add_argument
    add("--depths", nargs="+", type=number, default=[100], metavar="KM", help="a panel for each (100)")
    add("--run", metavar="DIR", help="also show this run's source and stations")
    add("--longitude", type=number, metavar="DEGREES", help="the middle of a map of the world (the source's, or 0)")


def _add_section(parser: Parser) -> None:
    _add_field(parser)
    where = parser.add_mutually_exclusive_group(required=True).add_argument
    where("--path", nargs=4, type=number, metavar=("LAT", "LON", "LAT", "LON"), help="its start and its end")
    where("--station", metavar="NET.STA", help="from the source to this station")
    parser.add_argument("--run", metavar="DIR", default=".", help="the run that has that station (.)")
    parser.add_argument("--deepest", type=positive, metavar="KM", help="where to stop (the mesh's bottom)")


def _add_movie(parser: Parser) -> None:
    _add_run(parser)
    add = parser.add_argument
    add("--component", choices=["Z", "N", "E"], default="Z", help="which to show (Z)")
    add("--globe", nargs=2, type=number, metavar=("LAT", "LON"), help="show the hemisphere around this place")
    add("--time", type=number, metavar="S", help="draw only the frame nearest to this time")
    add("--limit", type=positive, help="the end of the colour scale (it follows the waves)")
    add("--rate", type=positive, default=12, metavar="N", help="frames a second (12)")


PICTURES = {
    "records": ("A record section, with observed seismograms over it", _add_records),
    "map": ("The source, the stations and the chunks", _add_map),
    "depth": ("Maps of a model or a kernel at some depths", _add_depth),
    "section": ("A cross-section of a model or a kernel", _add_section),
    "movie": ("The waves on the surface, from MOVIE_SURFACE", _add_movie),
}


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Leaves the process for --help, or with status 2 for a fault."""
    whole = Parser(prog="lehmann plot", description="Draw seismograms, maps, models, kernels and movies")
    commands = whole.add_subparsers(
        dest="picture", required=True, metavar="PICTURE", help="what to draw: each has a --help"
    )
    if words and not words[0].startswith("-") and words[0] not in PICTURES:
        whole.error(
            f'"{words[0]}" is not a picture{suggestion(words[0], PICTURES)}\n    allowed: {", ".join(PICTURES)}'
        )
    for name, (summary, add_own) in PICTURES.items():
        parser = commands.add_parser(name, help=summary, description=f"{summary}. Defaults are in brackets.")
        add_own(parser)
        kinds = ".gif, .webp or .apng (movie.gif)" if name == "movie" else f".png, .pdf, .svg or .jpg ({name}.png)"
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=f"its name ends in {kinds}")
        parser.add_argument("--dpi", type=positive, metavar="N", help="pixels an inch (130)")
        if words and words[0] == name:
            parser.refuse_unknown_options(words)
    return whole.parse_args(words)
