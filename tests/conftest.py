import os
from pathlib import Path

import pytest
from driver import REGION, RunDirectory

os.environ.setdefault("LEHMANN_PROGRAM", str(Path(__file__).parents[1] / "build/bin/lehmann"))


@pytest.fixture
def region(tmp_path):
    return RunDirectory(tmp_path, REGION)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The small region after `lehmann run` on one rank of the CPU. Tests only read it."""
    directory = RunDirectory(tmp_path_factory.mktemp("finished"), REGION)
    directory.printed = directory.lehmann("run").stdout
    return directory
