"""Groups of datasets in one netCDF file, with any text in them and a checksum over all of it."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import xarray as xr

from bayesrank._core.files import atomic_path

ROOT = "/"
_ESCAPED = "bayesrank_escaped"
# HDF5 ends a text at a NUL, and UTF-8 has no lone surrogates.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def write_groups(groups: Mapping[str, xr.Dataset], path: Path) -> None:
    """Write the file whole or not at all. `groups` must include `ROOT`."""
    stored = {name: _storable(group) for name, group in groups.items()}
    stored[ROOT].attrs["checksum"] = checksum(stored)
    # HDF5 can crash the process when a disk fills up under it, which a plain write never does.
    buffer = io.BytesIO()
    xr.DataTree.from_dict(stored).to_netcdf(buffer, engine="h5netcdf")
    with atomic_path(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def read_root(path: Path) -> dict[str, object]:
    """The attributes of the file itself, which say what it is."""
    import h5py

    with path.open("rb") as stream, h5py.File(stream) as file:
        return dict(file.attrs)


def read_groups(path: Path) -> dict[str, xr.Dataset]:
    """Read everything and close the file. Raises `ValueError` if the checksum is wrong."""
    with path.open("rb") as stream:
        opened = xr.open_groups(
            stream,
            engine="h5netcdf",
            mask_and_scale=False,
            decode_times=False,
            decode_timedelta=False,
        )
        try:
            stored = {name.lstrip("/") or ROOT: group.load() for name, group in opened.items()}
        finally:
            for group in opened.values():
                group.close()
    if stored[ROOT].attrs.pop("checksum") != checksum(stored):
        raise ValueError("its contents do not match its checksum")
    return {name: _restored(group) for name, group in stored.items()}


def checksum(groups: Mapping[str, xr.Dataset]) -> str:
    """SHA-256 of the names, attributes and values. Saved files depend on this never changing."""
    digest = hashlib.sha256()

    def add(*parts: object) -> None:
        digest.update(json.dumps(parts, sort_keys=True, default=lambda x: x.tolist()).encode())

    for name, group in sorted(groups.items()):
        add(name, group.attrs)
        for key in sorted(map(str, group.variables)):
            variable = group.variables[key]
            values = variable.values
            add(key, variable.dims, values.shape, _ESCAPED in variable.attrs)
            if _is_text(variable):
                add(values.tolist())
            else:
                digest.update(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data)
    return digest.hexdigest()


def _is_text(variable: xr.Variable) -> bool:
    return variable.dtype.kind in "OUT"


def _storable(group: xr.Dataset) -> xr.Dataset:
    def convert(variable: xr.Variable) -> xr.Variable:
        values, attrs = variable.values, {}
        if _is_text(variable):
            values = values.astype(object)
            if _UNSTORABLE.search("".join(values.flat)):
                values, attrs = np.vectorize(json.dumps, [object])(values), {_ESCAPED: "json"}
        return xr.Variable(variable.dims, values, attrs, encoding={"_FillValue": None})

    attrs = {
        key: _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value
        for key, value in group.attrs.items()
    }
    return _rebuilt(group, {key: convert(v) for key, v in group.variables.items()}, attrs)


def _restored(group: xr.Dataset) -> xr.Dataset:
    def convert(variable: xr.Variable) -> xr.Variable:
        values = variable.values.astype(object) if _is_text(variable) else variable.values
        if _ESCAPED in variable.attrs:
            values = np.vectorize(json.loads, [object])(values)
        return xr.Variable(variable.dims, values)

    attrs = {key: v.item() if isinstance(v, np.generic) else v for key, v in group.attrs.items()}
    return _rebuilt(group, {key: convert(v) for key, v in group.variables.items()}, attrs)


def _rebuilt(group: xr.Dataset, variables: dict, attrs: dict) -> xr.Dataset:
    coords = {key: variables.pop(key) for key in group.coords}
    return xr.Dataset(variables, coords, attrs)
