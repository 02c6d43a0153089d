# The extension module. Its submodules are private to the package, whose own functions give them their types.
from typing import Any

version: str

def __getattr__(name: str) -> Any: ...
