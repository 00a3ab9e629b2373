"""How the data were read, and the scores before any model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesrank import plots, tables
from bayesrank._core.formatting import joined
from bayesrank._core.reprs import counted
from bayesrank.data.overview import battle_records, overview_rows
from bayesrank.data.reading import holds_battles
from bayesrank.data.results import Results
from bayesrank.data.scores import Normalisation
from bayesrank.reporting.document import Block, Facts, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_ROWS, figure, frame_table, leading
from bayesrank.reporting.findings import DataFindings, Findings

_MOST_UNFOLDED = 20
# Of the largest score to the smallest above 0, on a linear axis.
_WIDEST_RATIO = 1000


def extent(study: DataFindings) -> str:
    """What was run on what, for the end of a sentence."""
    counts = study.counts
    runs = ""
    if counts.max_runs > 1:
        fewest = f"{counts.min_runs:,} to " if counts.min_runs < counts.max_runs else ""
        runs = f", with {fewest}{counts.max_runs:,} runs per algorithm and instance"
    instances = counted(study.results.data["count"].values.sum(), "instance")
    return f"{counted(counts.n_algorithms, 'algorithm')} on {instances}{runs}"


def blocks(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    """The reading, boxplots and descriptive statistics."""
    results = study.results
    yield paragraph(f"The study has {extent(study)}.", _score_sentence(results), *_holes(study))
    yield Facts(tuple(overview_rows(results)))
    order = list(findings.summary.index if findings else results.algorithms)
    if holds_battles(results.reading):
        caption = "Each algorithm's battles, and how many of the others it met."
        fold = "Wins, ties and losses" if len(order) > _MOST_UNFOLDED else ""
        yield frame_table("scores", battle_records(results).loc[order], caption, fold=fold)
    else:
        yield from _distributions(study, order)
    modelled = findings and findings.model.varies
    varying = [name for name, column in results.descriptors.items() if column.nunique() > 1]
    if findings and varying and not modelled:
        yield Notice(
            f"The instances differ in {joined(map(str, varying))}. To see whether the answer "
            "does too, fit with `by=`.",
            "advice",
        )


def _distributions(study: DataFindings, order: list[str]) -> Iterator[Block]:
    results, (names, cut) = study.results, leading(order, MOST_ROWS)
    # Two figures stand side by side, if their names leave the room.
    columns = None if study.normalised and results.higher_is_better is not None else 2
    boxplots = partial(plots.scores, algorithms=names, **study.treatment)
    if results.higher_is_better is not None:
        yield figure(
            "scores",
            f"Boxplots of the scores.{cut}",
            boxplots,
            results,
            columns=columns,
            log=_needs_logarithm(results),
        )
    if (normalised := study.normalised) is not None:
        caption = f"The scores with every instance on the same scale.{cut}"
        yield figure("normalised-scores", caption, boxplots, normalised, columns=columns)
    fold = "Descriptive statistics" if len(results.algorithms) > _MOST_UNFOLDED else ""
    render = partial(tables.scores, results, **study.treatment)
    yield ReportTable(name="scores", render=render, fold=fold)
    yield from reference_values("references", (normalised or results).normalisation, results)


def reference_values(
    name: str, normalisation: Normalisation | None, results: Results
) -> Iterator[ReportTable]:
    """The table of the values by which scores were normalised, if there are any."""
    if normalisation is not None and not normalisation.references.columns.empty:
        which = "raw" if results.normalisation is None else "normalised"
        caption = (
            f"Reference values for the {normalisation.description}. For the {which} scores, "
            f"{results.direction}."
        )
        # In full, since a rounded reference would not give the same normalised scores.
        frame = normalisation.references.map(lambda value: f"{value:.12g}")
        yield frame_table(name, frame, caption, fold="Reference values")


def _needs_logarithm(results: Results) -> bool:
    scores = results.data["score"].values
    finite = scores[np.isfinite(scores)]
    least = finite[finite > 0].min(initial=np.inf)
    return bool(finite.size and finite.min() >= 0 and finite.max() > _WIDEST_RATIO * least)


def _score_sentence(results: Results) -> str:
    name = results.reading.score_name
    if name == "score":
        return f"For the scores, {results.direction}."
    return f"The score is {name}, and {results.direction}."


def _holes(study: DataFindings) -> Iterator[str]:
    counts = study.counts
    if counts.n_gaps and (study.results.data["count"].values != 1).any():
        yield "Not every algorithm has a score on every instance."
    elif counts.n_gaps:
        cells = counts.n_algorithms * counts.n_instances
        yield f"There is no score for {counts.n_gaps:,} of the {cells:,} combinations."
    if counts.n_failures:
        yield f"Of {counted(counts.n_scores, 'run')}, {counts.n_failures:,} failed."
