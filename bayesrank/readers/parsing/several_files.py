"""Several files as one table."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, end_to_end, text_cells
from bayesrank.readers.parsing.file_tables import file_table
from bayesrank.readers.parsing.files import Files
from bayesrank.readers.parsing.limits import check_shape
from bayesrank.readers.parsing.table import Account, SourceTable

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson"}
# These hold tables only where the folder has nothing better: they may be notes or settings.
_OTHER_SUFFIXES = {".txt", ".dat", ".json", ".md", ".tex"}


def table_of_files(files: Files, options: Options, account: Account) -> SourceTable:
    """The table of one file, or those of several below each other, with a column 'file'."""
    paths = list(files.loaders) if files.listed else _table_paths(files, account)
    tables = [file_table(files.loaders[path](), path, options, account) for path in paths]
    if len(tables) == 1:
        return replace(tables[0], name=files.name) if files.listed else tables[0]
    return _stacked(tables, _short_names(paths), files.name)


def _table_paths(files: Files, account: Account) -> list[str]:
    for suffixes in (_TABLE_SUFFIXES, _OTHER_SUFFIXES):
        paths = [
            path
            for path in files.loaders
            if PurePosixPath(path).suffix.lower() in suffixes
            and not PurePosixPath(path).stem.lower().startswith(("readme", "licen"))
        ]
        if paths:
            if others := sorted(files.loaders.keys() - set(paths)):
                account.left_out.append(f"the other files, {listing(others)}")
            return paths
    raise InputError(
        f"'{files.name}' holds no table of results. Give a CSV file for each algorithm."
    )


def _short_names(paths: list[str]) -> list[str]:
    """The parts of the paths that differ: GA and SA for out/GA/log.csv and out/SA/log.csv."""
    parts = [PurePosixPath(os.path.splitext(path)[0]).parts for path in paths]
    stems = [each[-1] for each in parts]
    n_folders = len({each[:-1] for each in parts})
    if len(set(stems)) == len(stems) and n_folders in {1, len(paths)}:
        return stems
    shared = set(parts[0]).intersection(*parts)
    names = ["/".join(part for part in each if part not in shared) for each in parts]
    return names if all(names) and len(set(names)) == len(names) else paths


def _by_name(table: SourceTable) -> dict[str, Column]:
    columns = {column.name.casefold(): column for column in table.columns}
    if len(columns) < len(table.columns):
        raise InputError(f"'{table.name}' has two columns of one name. Rename one.")
    return columns


def _stacked(tables: list[SourceTable], names: list[str], name: str) -> SourceTable:
    named = [_by_name(table) for table in tables]
    counts = Counter(key for columns in named for key in columns)
    own = [[key for key in columns if counts[key] == 1] for columns in named]
    if all(len(keys) == 1 for keys in own):
        # Each file heads its scores with a name of its own, which is the algorithm's.
        names = [columns[keys[0]].name for columns, keys in zip(named, own, strict=True)]
        for columns, keys in zip(named, own, strict=True):
            columns["score"] = Column("score", columns.pop(keys[0]).cells)
    _refuse_unlike(tables, named)
    lengths = [len(table) for table in tables]
    check_shape(sum(lengths), len(named[0]), name)
    stacked = [end_to_end([columns[key] for columns in named]) for key in named[0]]
    rows = np.repeat(np.arange(len(tables)), lengths)
    origins = [
        Column(key, text_cells(texts).take(rows), never_numeric=True)
        for key, texts in _origins(names, named[0]).items()
    ]
    return SourceTable(
        name=name,
        columns=[*stacked, *origins],
        lines=np.concatenate([table.lines for table in tables]),
        account=tables[0].account,
        line_word=tables[0].line_word,
        separator=tables[0].separator,
        paths=dict(zip(names, (table.name for table in tables), strict=True)),
    )


def _origins(names: list[str], taken: dict[str, Column]) -> dict[str, list[str]]:
    """The columns that say where a row came from. The last tells all files apart."""
    if not {"folder", "file", "file run", "path"} & taken.keys():
        stems, runs = _without_runs(names)
        origins = {"file": stems}
        if all("/" in stem for stem in stems):
            folders, files = zip(*(stem.split("/", 1) for stem in stems), strict=True)
            origins = {"folder": list(folders), "file": list(files)}
        origins |= {"file run": runs} if runs else {}
        return origins | {"path": names} if len(origins) > 1 else origins
    return {"source file" if "file" in taken else "file": names}


def _without_runs(names: list[str]) -> tuple[list[str], list[str]]:
    """Split names like 'GA_seed1'. In 'GA/seed1' the run is the file's whole name already."""
    splits = [split for name in names if (split := vocabulary.split_run(name))]
    whole = all(vocabulary.is_numbered_run(name.partition("/")[2]) for name in names)
    if whole or len(splits) < len(names) or len({run for _, run in splits}) < 2:
        return names, []
    return [stem for stem, _ in splits], [run for _, run in splits]


def _refuse_unlike(tables: list[SourceTable], named: list[dict[str, Column]]) -> None:
    for table, columns in zip(tables[1:], named[1:], strict=True):
        if columns.keys() != named[0].keys():
            raise InputError(
                f"'{table.name}' has the columns {listing(c.name for c in table.columns)}, but "
                f"'{tables[0].name}' has {listing(c.name for c in tables[0].columns)}. Files that "
                "are read together need the same columns: rename them, or list fewer files."
            )
