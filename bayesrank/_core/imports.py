"""Imports of ArviZ, which takes seconds, and in its older generation writes to the disk."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from platformdirs import user_cache_path

from bayesrank._core.caches import is_writable, temporary_folder


def old_arviz() -> ModuleType | None:
    """ArviZ, if it is 0.x. That announces its successor on import, and notes the day in a cache."""
    if not version("arviz").startswith("0."):
        return None
    usual = os.environ.get("XDG_CACHE_HOME")
    if "arviz" not in sys.modules and not is_writable(user_cache_path("arviz")):
        os.environ["XDG_CACHE_HOME"] = str(temporary_folder())
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return import_module("arviz")
    finally:  # our own kernels may be waiting in the read-only cache
        os.environ.pop("XDG_CACHE_HOME", None)
        os.environ.update({} if usual is None else {"XDG_CACHE_HOME": usual})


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
