"""Adding results to a study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, warn
from bayesrank._core.formatting import value_text
from bayesrank._core.notes import of_kind, without_kind
from bayesrank.data.reading import NO_SCORE, SELECTION, Reading
from bayesrank.data.results import Results, from_records

_LABELS = ["instance", "algorithm", "run"]
_PLACES = {"place", "rank"}


def merge(study: Results, added: Results) -> Results:
    """Both sets of results as one. Equal names mean the same instance, algorithm or run."""
    if study.normalisation or added.normalisation:
        raise InputError(
            "Normalised results cannot be extended, since their references depend on the study. "
            "Read all raw scores together, normalise them, and fit those."
        )
    names = {part.reading.score_name for part in (study, added)} - {Reading().score_name}
    if len({name.casefold() for name in names} - _PLACES) > 1:
        raise InputError(
            f"The earlier scores are '{study.reading.score_name}', and the added ones "
            f"'{added.reading.score_name}'. Add the same measure, under the same name."
        )
    notes = [f"Added: {added.reading.source}."]
    if _named_by_row(study) and _named_by_row(added) and _adds_rows(study, added):
        added = _continued(added, len(study.instances))
        notes.append(
            f"Its rows have no names, and count as new instances from {added.instances[0]} on."
        )
    has_ids = any(part.data.attrs["has_run_ids"] for part in (study, added))
    if study.traces or added.traces:
        notes.append("The joined results hold the scores, without their traces.")
    parts = (study, added)
    records = pd.concat([_records(part, has_ids) for part in parts], ignore_index=True)
    # A new score may fill a blank, but never replace a score.
    records = records.iloc[np.argsort(records["score"].isna().to_numpy(), kind="stable")]
    records = records[~(records["score"].isna() & records.duplicated(_LABELS))]
    if (repeated := records.duplicated(_LABELS).to_numpy()).any():
        instance, algorithm, run, _ = records[repeated].iloc[0]
        raise InputError(
            f"'{algorithm}' already has a score for instance '{instance}', run '{run}'. Add only "
            "new results, and give new runs new ids in the column that `run=` names."
        )
    facts = _agreed(
        [part.data[["higher_is_better", "count"]].to_dataframe() for part in parts], "instance"
    )
    descriptors = _agreed([part.descriptors for part in parts], "instance")
    runs = _agreed([part.run_descriptors for part in parts], "run")
    runs = runs.reindex(runs.index.union(records["run"].unique(), sort=False))
    # An algorithm that was left out for lack of scores may have some now.
    left_out = [entry for part in parts for entry in part.reading.left_out]
    stale = [note for note in of_kind(left_out, NO_SCORE) if note.subject in added.algorithms]
    left_out = [entry for entry in left_out if entry not in stale]
    if {study.higher_is_better, added.higher_is_better} == {True, False}:
        raise InputError(
            f"In the earlier results {study.direction}, and in the added ones {added.direction}. "
            "Read both in one direction."
        )
    # What was true of one part's instances need not be true of all.
    earlier = without_kind([*study.reading.notes, *added.reading.notes], SELECTION)
    algorithms = list(dict.fromkeys(study.algorithms + added.algorithms))
    return from_records(
        algorithm=pd.Categorical(records["algorithm"], categories=algorithms),
        factors=_joined_factors(parts, algorithms),
        instance=pd.Categorical(records["instance"], categories=facts.index),
        run=pd.Categorical(records["run"], categories=runs.index) if has_ids else None,
        score=records["score"],
        higher_is_better=facts["higher_is_better"].to_numpy(dtype=bool),
        count=facts["count"],
        descriptors=descriptors,
        run_descriptors=runs if has_ids else None,
        reading=replace(study.reading, left_out=tuple(left_out), notes=(*earlier, *notes)),
    )


def _joined_factors(parts: tuple[Results, Results], algorithms: list[str]) -> pd.DataFrame | None:
    """The factors of both. None is kept if some algorithms came without any."""
    tables = [part.factors for part in parts if len(part.factors.columns)]
    if set(algorithms) - {name for table in tables for name in table.index}:
        return None
    for name in tables[0].columns.intersection(tables[-1].columns):
        if len({pd.api.types.is_numeric_dtype(table[name]) for table in tables}) > 1:
            # Among text such as "auto", numbers were read as text too.
            tables = [
                table.assign(**{name: table[name].map(value_text, na_action="ignore")})
                for table in tables
            ]
    return _agreed(tables, "algorithm").reindex(algorithms)


def _records(results: Results, among_ids: bool) -> pd.DataFrame:
    records = results.to_frame().astype(dict.fromkeys(_LABELS, object))
    if among_ids and not results.data.attrs["has_run_ids"] and results.data.sizes["run"] > 1:
        records["run"] += " of " + records["algorithm"]  # so that they stay unpaired
    return records


def _adds_rows(study: Results, added: Results) -> bool:
    """Whether rows without names are new instances, rather than new algorithms on the old ones."""
    n_earlier = len(study.instances)
    if {study.reading.score_name, added.reading.score_name} & _PLACES:
        return True  # places in two separate lists say nothing of each other
    if set(added.algorithms).isdisjoint(study.algorithms):
        if len(added.instances) != n_earlier:
            raise InputError(
                f"The new algorithms have {len(added.instances):,} rows and the earlier ones "
                f"{n_earlier:,}, and no column names the instances. Add one to both tables."
            )
        return False
    earlier = study.data["score"].values
    if np.array_equal(added.data["score"].values[: len(earlier)], earlier, equal_nan=True):
        warn(
            f"The added table begins with the same {n_earlier:,} rows as the earlier one, which "
            "now count twice. Add only the new rows, or fit the whole table with `bayesrank.fit`."
        )
    return True


def _named_by_row(results: Results) -> bool:
    """Whether the instances' names are only the numbers of their rows."""
    numbers = tuple(str(row + 1) for row in range(len(results.instances)))
    return results.instances == numbers and "instance" not in results.reading.roles.values()


def _continued(results: Results, n_before: int) -> Results:
    names = [str(n_before + row + 1) for row in range(len(results.instances))]
    index = pd.Index(names, dtype=object, name="instance")
    return replace(
        results,
        data=results.data.assign_coords(instance=index),
        descriptors=results.descriptors.set_axis(index),
    )


def _agreed(frames: list[pd.DataFrame], kind: str) -> pd.DataFrame:
    """One row per label, where the frames do not contradict each other."""
    grouped = pd.concat(frames).groupby(level=0, sort=False)
    conflicts = grouped.nunique() > 1
    if conflicts.to_numpy().any():
        row, column = np.argwhere(conflicts.to_numpy())[0]
        raise InputError(
            f"The earlier and the added results disagree on '{conflicts.columns[column]}' of "
            f"{kind} '{conflicts.index[row]}'. Correct it, or give a new {kind} a new name."
        )
    return grouped.first()
