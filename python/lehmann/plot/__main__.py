"""`lehmann plot`. The exit status is the program's: 0 done, 2 bad input, 1 any other failure."""

import sys
from collections.abc import Sequence

from ..errors import InputError
from .arguments import parse


def main(words: Sequence[str]) -> int:
    asked = parse(words)
    try:
        from .drawing import draw

        print(f"Wrote {draw(asked)}")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        advice = "`pip install matplotlib scipy obspy h5py`, or name another Python in LEHMANN_PYTHON"
        print(f"error: {sys.executable} has no module {error.name}: {advice}", file=sys.stderr)
        return 1
    except (OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
