"""The tables of the strata as one, with its caption and notes."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

WHOLE_STUDY = ""


def stacked(
    frames: Mapping[str, pd.DataFrame], caption: str, notes: Iterable[str] = ()
) -> pd.DataFrame:
    """One table from that of each stratum, with its caption and notes in `attrs`."""
    table = frames[WHOLE_STUDY] if WHOLE_STUDY in frames else pd.concat(frames, names=["stratum"])
    table.attrs.update(caption=caption, notes=list(dict.fromkeys(notes)))
    return table


def notes_by_stratum(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """The notes of all strata, each under its stratum's label unless all have it."""
    everywhere = set.intersection(*map(set, notes.values()))
    return [
        note if note in everywhere else f"{label}: {note}"
        for label, own in notes.items()
        for note in own
    ]
