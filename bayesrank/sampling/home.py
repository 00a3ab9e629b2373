"""Room on disk for PyMC's libraries, whose import fails where they cannot write."""

import os
import re
import sys
from configparser import ConfigParser
from pathlib import Path

from platformdirs import user_cache_path

from bayesrank._core.caches import is_writable, temporary_folder


def make_room() -> None:
    """Point them at temporary folders in place of read-only ones."""
    if "pytensor" in sys.modules:
        return
    if not is_writable(_pytensor_folder()):
        flags = os.environ.get("PYTENSOR_FLAGS", "")
        os.environ["PYTENSOR_FLAGS"] = f"{flags},base_compiledir={temporary_folder()}".lstrip(",")


def _pytensor_folder() -> Path:
    """PyTensor's `base_compiledir`, which it cannot be asked for before it is imported."""
    flags = re.findall(r"base_compiledir=['\"]?([^,'\"]+)", os.environ.get("PYTENSOR_FLAGS", ""))
    settings = ConfigParser(interpolation=None, strict=False)
    files = os.environ.get("PYTENSORRC", "~/.pytensorrc").split(os.pathsep)
    settings.read(map(os.path.expanduser, files))
    default = user_cache_path() / "PyTensor" if sys.platform == "win32" else "~/.pytensor"
    given = flags[-1] if flags else settings.get("global", "base_compiledir", fallback=default)
    return Path(os.path.expanduser(given))
