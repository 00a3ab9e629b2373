"""The draws in ArviZ's container, which differs between its two generations."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from bayesrank._core.imports import old_arviz


def arviz_container(groups: Mapping[str, xr.Dataset]) -> Any:
    """An `InferenceData` under ArviZ 0.x and a `DataTree` after it, with copies of `groups`."""
    copies = {name: group.copy(deep=True) for name, group in groups.items()}
    arviz = old_arviz()
    return arviz.InferenceData(**copies) if arviz else xr.DataTree.from_dict(copies)
