"""Sparing a library an import that takes seconds, and that it does not need for us."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def deferred(name: str) -> Iterator[None]:
    """Within this, `import name` gives a stand-in, which imports the module when it is used."""
    stand_in = ModuleType(name)

    def withdraw() -> None:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]

    def forward(attribute: str) -> object:
        withdraw()
        return getattr(import_module(name), attribute)

    vars(stand_in)["__getattr__"] = forward
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        withdraw()
