"""A fit as a versioned netCDF file. docs/saving.md describes the format."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xarray as xr

from bayesrank._core.errors import InputError
from bayesrank._core.files import check_writable
from bayesrank._version import __version__
from bayesrank.models.evidence import Evidence, evidence_of
from bayesrank.models.groups import Focus
from bayesrank.models.settings import Settings
from bayesrank.posterior.state import FitState
from bayesrank.posterior.storage.evidence import (
    UnknownFeature,
    as_json,
    known,
    model_from_dataset,
    model_to_dataset,
    rankings_from_dataset,
    rankings_to_dataset,
)
from bayesrank.posterior.storage.format_1 import migrated_focus, migrated_posterior
from bayesrank.posterior.storage.netcdf import ROOT, read_groups, read_root, write_groups
from bayesrank.posterior.storage.results import (
    results_from_datasets,
    results_to_datasets,
    with_tuples,
)

FORMAT_VERSION = 2
_OWN = "own_"
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def save_state(state: FitState, path: str | os.PathLike[str]) -> None:
    """See `Fit.save`."""
    target = check_writable(_as_path(path))
    settings = asdict(state.evidence.settings)
    # As text, a seed of any size is safe from readers of JSON that round to 53 bits.
    settings["seed"] = None if settings["seed"] is None else hex(settings["seed"])
    attrs = {
        "bayesrank_format": FORMAT_VERSION,
        "saved_by": __version__,
        "settings": as_json(settings),
        "versions": as_json(dict(state.versions)),
        "focus": as_json(asdict(state.focus)),
    }
    groups = {
        ROOT: xr.Dataset(attrs=attrs),
        "posterior": state.posterior,
        "sample_stats": state.sample_stats,
        "model": model_to_dataset(state.model),
        "rankings": rankings_to_dataset(state.evidence.rankings),
        **{_OWN + name: group for name, group in state.own.items()},
        **results_to_datasets(state.evidence.results),
    }
    try:
        write_groups(groups, target)
    except OSError as error:
        raise InputError(
            f"Cannot write '{target}': {error.strerror or error}. Choose another place."
        ) from error


def load_state(path: str | os.PathLike[str]) -> FitState:
    """See `bayesrank.load`."""
    source = _as_path(path)
    _check_signature(source)
    try:
        _check_format(read_root(source), source)
        return _state_of(read_groups(source))
    except (InputError, MemoryError):
        raise
    except UnknownFeature as feature:
        raise InputError(
            f"'{source}' uses '{feature}', which bayesrank {__version__} does not have. Upgrade "
            "bayesrank to open it."
        ) from None
    except Exception as error:  # damage surfaces in HDF5 and xarray as almost any kind of error
        raise InputError(
            f"'{source}' is damaged, or was changed after it was saved ({error}). Restore it from "
            "a copy, or fit again."
        ) from error


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"The path is of type {type(path).__name__}. Give a name such as 'fit.nc'."
        )
    return Path(path).expanduser()


def _check_signature(source: Path) -> None:
    try:
        with source.open("rb") as stream:
            start = stream.read(len(_HDF5_SIGNATURE))
    except OSError as error:
        raise InputError(
            f"Cannot open '{source}': {error.strerror}. Give the path of a saved fit."
        ) from None
    if start != _HDF5_SIGNATURE:
        raise InputError(
            f"'{source}' is {'not a saved fit' if start else 'empty'}. Give a file that `Fit.save` "
            "wrote; tables of results are for `bayesrank.read`."
        )


def _check_format(attrs: Mapping[str, Any], source: Path) -> None:
    if "bayesrank_format" not in attrs:
        raise InputError(
            f"'{source}' is a netCDF or HDF5 file, but not a saved fit. Give a file that "
            "`Fit.save` wrote; ArviZ's own files lack the data and the settings."
        )
    if (found := attrs["bayesrank_format"].item()) > FORMAT_VERSION:
        raise InputError(
            f"'{source}' has format {found}, from bayesrank {attrs.get('saved_by', '?')}, "
            f"and this is bayesrank {__version__}, which reads up to format {FORMAT_VERSION}. "
            "Upgrade bayesrank to open it."
        )


def _state_of(groups: Mapping[str, xr.Dataset]) -> FitState:
    settings, versions, focus = (
        json.loads(groups[ROOT].attrs[key]) for key in ("settings", "versions", "focus")
    )
    settings["seed"] = settings["seed"] and int(settings["seed"], 16)
    results = results_from_datasets(groups)
    settings, posterior = Settings(**with_tuples(known(Settings, settings))), groups["posterior"]
    if groups[ROOT].attrs["bayesrank_format"] == 1:
        evidence = evidence_of(results, settings)
        posterior, focus = migrated_posterior(posterior), migrated_focus(focus, evidence.model)
    else:
        evidence = Evidence(
            results=results,
            settings=settings,
            model=model_from_dataset(groups["model"], results.algorithms),
            rankings=rankings_from_dataset(groups["rankings"], results.algorithms),
        )
        focus = Focus(**{**focus, "kept": with_tuples(focus["kept"])})
    return FitState(
        evidence=evidence,
        posterior=posterior,
        sample_stats=groups["sample_stats"],
        versions=versions,
        focus=focus,
        own={name.removeprefix(_OWN): x for name, x in groups.items() if name.startswith(_OWN)},
    ).completed()
