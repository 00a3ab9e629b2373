"""What the index files of COCO and IOHprofiler say about runs, and the rows that they point to."""

import posixpath
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Block:
    """One run's part of a data file: its header line and its rows."""

    path: str
    number: int
    header: str
    body: str

    def columns(self, positions: Sequence[int]) -> Floats:
        """The columns at `positions`, one in each row of the array. The first is an effort."""
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                rows = np.loadtxt(self.body.split("\n"), usecols=positions, comments="%", ndmin=2)
        except ValueError as error:
            raise self.damaged(str(error).partition("; use")[0].rstrip(".")) from None
        if not (np.isfinite(rows[:, 0]) & (rows[:, 0] >= 0)).all():
            raise self.damaged("a count of evaluations is not a count")
        return np.asarray(rows.T)

    def damaged(self, cause: str) -> InputError:
        """The error for rows that cannot be read."""
        return InputError(
            f"Run {self.number} of '{self.path}' is damaged ({cause}). Restore the file, or leave "
            "it out with `where=`."
        )


@dataclass(frozen=True, kw_only=True)
class Trace:
    """The rows of one run. `higher_is_better` is what the files state for this score."""

    evaluations: Floats
    score: Floats
    score_name: str
    higher_is_better: bool | None
    is_best_so_far: bool = False
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class LoggedRun:
    """A run as its index file lists it.

    Attributes
    ----------
    problem : mapping
        The descriptors `suite`, `function`, `function_name`, `dimension` and `problem_instance`,
        as far as the file gives them.
    settings : mapping
        What else is said of the algorithm, which tells apart two of one name.
    evaluations : float or None
        How long it went on, or None if it was interrupted.
    best : (evaluations, score) or None
        Its best point, where the index has it in full precision.
    target : float
        The score at which the run counts as solved, or NaN.
    """

    format: "LogFormat"
    index_path: str
    data_path: str
    algorithm: str
    problem: Mapping[str, str | int]
    evaluations: float | None
    higher_is_better: bool | None
    settings: Mapping[str, str] = field(default_factory=dict)
    best: tuple[float, float] | None = None
    target: float = np.nan


@dataclass(frozen=True, kw_only=True)
class LogFormat:
    """How to read one family of data files.

    `endings` are those of the files that log the same runs on other occasions. `trace` reads
    a run from its block in each of them, or in the first that exists, given the user's `score=`.
    """

    name: str
    header: re.Pattern[str]
    endings: tuple[str, ...]
    trace: Callable[[LoggedRun, Sequence[Block], str | None], Trace]
    reads_all_endings: bool = True

    def blocks(self, text: str, path: str) -> list[Block]:
        """Split a data file at the header line that begins each run."""
        parts = self.header.split(text)
        return [
            Block(path=path, number=number, header=header, body=body)
            for number, (header, body) in enumerate(zip(parts[1::2], parts[2::2], strict=True), 1)
        ]


def beside(index_path: str, *relative: str) -> str:
    """The path of a file that an index names, which may have been written on Windows."""
    parts = (part.strip().replace("\\", "/") for part in relative)
    return posixpath.normpath(posixpath.join(posixpath.dirname(index_path), *parts))
