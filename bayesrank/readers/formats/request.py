"""`Request`: the files that a format's reader is given, and what the user asked of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.notes import Note
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.decoding import decode
from bayesrank.readers.parsing.frames import to_cells

# Kinds of note: what the user asked to leave out, and a choice that an option would change.
UNWANTED, DEFAULT = "unwanted", "default"


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """`files` maps relative POSIX paths to loaders, so that no reader touches the disk."""

    files: Mapping[str, Callable[[], bytes]]
    name: str
    options: Options

    def paths(self, *endings: str) -> list[str]:
        """The files with one of these endings, in any letter case."""
        return sorted(path for path in self.files if path.lower().endswith(endings))

    def text(self, path: str) -> str:
        """A file's text."""
        return decode(self.files[path](), path)


def find_name(name: object, known: Sequence[str], kind: str) -> str:
    """The one of `known` that `name` means, in any letter case."""
    if name in known:
        return str(name)
    alike = [label for label in known if label.casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise unknown_name(kind, name, known)
    return alike[0]


def rows_where(frame: pd.DataFrame, where: Mapping[str, Sequence[str]], name: str) -> Bools:
    """Which rows have, in every column of `where`, one of the given values."""
    keep = np.ones(len(frame), dtype=bool)
    for key, wanted in where.items():
        heading = find_name(key, list(frame.columns), "column")
        keep &= Column(heading, to_cells(frame[heading])).rows_with(wanted, name)
    if not keep.any():
        raise InputError(f"Nothing in '{name}' meets all of `where=`. Give fewer conditions.")
    return keep


def left_out_by_where(keep: Bools, things: str) -> tuple[str, ...]:
    """The account of what `where=` removed."""
    dropped = int((~keep).sum())
    text = f"{dropped:,} of {len(keep):,} {things}: not chosen by `where=`"
    return (Note(text, UNWANTED),) if dropped else ()


def pick_files(
    request: Request, labels: Mapping[str, str], key: str, *, several: bool
) -> tuple[list[str], dict[str, Sequence[str]]]:
    """Choose among files that are separate studies. Returns their paths and the rest of `where`.

    `labels` gives each path's value for `key`. With `several`, the user may pool some by name.
    """
    own = {name: values for name, values in request.options.where.items() if name.casefold() == key}
    frame = pd.DataFrame({key: list(labels.values())}, index=list(labels))
    paths = list(frame.index[rows_where(frame, own, request.name)])
    if len(paths) > 1 and not (own and several):
        raise InputError(
            f"'{request.name}' holds {len(paths):,} separate studies: {listing(frame[key][paths])}."
            f' Read one of them, or pick it with `where={{"{key}": "{labels[paths[0]]}"}}`.'
        )
    return paths, {
        name: values for name, values in request.options.where.items() if name not in own
    }
