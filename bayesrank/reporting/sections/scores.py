"""How the data were read, and the scores before any model."""

from collections.abc import Iterator
from functools import partial

from bayesrank import plots, tables
from bayesrank._core.errors import untold
from bayesrank._core.formatting import for_the_scores, joined
from bayesrank._core.notes import GAPS
from bayesrank._core.reprs import counted
from bayesrank.data.overview import battle_records, overview_rows
from bayesrank.data.reading import holds_battles
from bayesrank.data.results import Results
from bayesrank.data.scores import Normalisation
from bayesrank.reporting.document import Block, Facts, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_IN_MATRIX, MOST_ROWS, figure, frame_table, leading
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.tables.benchmark_tables import competition_table
from bayesrank.tables.rendering import render_table

_MOST_UNFOLDED, _MOST_INSTANCES = 20, 40
# Past this many, a test in each cell takes longer than all else in the report.
_MOST_CELLS = 3000


def extent(study: DataFindings) -> str:
    """What was run on what, for the end of a sentence."""
    counts = study.counts
    runs = ""
    if counts.max_runs > 1:
        fewest = f"{counts.min_runs:,} to " if counts.min_runs < counts.max_runs else ""
        runs = f", with {fewest}{counts.max_runs:,} runs per algorithm and instance"
    return f"{size_of(study.results)}{runs}"


def size_of(results: Results) -> str:
    """How many algorithms there are, on how many instances or in how many battles."""
    where, noun = ("in", "battle") if holds_battles(results.reading) else ("on", "instance")
    instances = counted(results.data["count"].values.sum(), noun)
    return f"{counted(len(results.algorithms), 'algorithm')} {where} {instances}"


def blocks(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    """The reading, boxplots and descriptive statistics."""
    results = study.results
    yield paragraph(f"The study has {extent(study)}.", _score_sentence(results), *_holes(study))
    yield Facts(tuple(overview_rows(results)))
    if holds_battles(results.reading):
        order = list(findings.summary.index if findings else results.algorithms)
        caption = "Each algorithm's battles, and how many of the others it met."
        fold = "Wins, ties and losses" if len(order) > _MOST_UNFOLDED else ""
        records = battle_records(results).loc[order]
        yield frame_table(
            "scores", records, caption, highlight=findings.control if findings else None, fold=fold
        )
    else:
        yield from _distributions(study, findings)
    modelled = findings and findings.model.varies
    # Text that differs on every instance only names them.
    varying = [
        name
        for name, column in results.descriptors.items()
        if column.nunique() > 1 and (column.dtype.kind in "iuf" or not column.is_unique)
    ]
    if findings and varying and not modelled:
        yield Notice(
            f"The instances differ in {joined(map(str, varying))}. To see whether the answer "
            "does too, fit with `by=`.",
            "advice",
        )


def _distributions(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    results, own = study.results, findings.control if findings else None
    by_instance, by_stratum = _instances(study, findings), _deviations(study, findings)
    yield from filter(None, [by_instance, by_stratum])
    yield from _boxplots(study, findings)
    # Means over all instances say little beside those tables, or across different scales.
    repeated = any(table and table.in_paper for table in (by_instance, by_stratum))
    repeated |= study.normalised is not None
    fold = "Descriptive statistics" if len(results.algorithms) > _MOST_UNFOLDED else ""
    # Quartiles have no weighted form, and unweighted means must not stand beside weighted ones.
    if study.treatment.get("instance_weights") is not None:
        fold = "Descriptive statistics, without the instances' weights"
    unweighted = study.treatment | {"instance_weights": None}
    render = partial(untold(GAPS)(tables.scores), results, highlight=own, **unweighted)
    yield ReportTable(
        name="scores", render=render, fold=fold, extra=repeated, shows="descriptive statistics"
    )
    normalised = study.normalised
    yield from reference_values("references", (normalised or results).normalisation, results)


def _boxplots(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    results, normalised = study.results, study.normalised
    names, cut = leading(findings.summary.index if findings else results.algorithms, MOST_ROWS)
    own = findings.control if findings else None
    boxplots = partial(figure, more=cut, algorithms=names, highlight=own)
    # A paper gets one figure, and a logarithmic scale needs no reference values.
    log = study.logarithmic
    if results.higher_is_better is not None:
        yield boxplots(
            "scores",
            "the distribution of the scores",
            plots.scores,
            results,
            log=log,
            zero_below=study.zero_below,
            extra=normalised is not None and not log,
            **study.drawn,
        )
    if normalised is not None:
        shows = "the distribution of the scores, with all instances on one scale"
        # The tolerance is on the raw scale.
        treatment = {**study.drawn, "tolerance": 0.0}
        yield boxplots(
            "normalised-scores", shows, plots.scores, normalised, log=log, extra=log, **treatment
        )


def _instances(study: DataFindings, findings: Findings | None) -> ReportTable | None:
    """The table of the CEC competitions, where there are runs to summarise."""
    counts = study.counts
    if findings is None or study.means is None or counts.max_runs == 1:
        return None
    if counts.n_instances * counts.n_algorithms > _MOST_CELLS:
        return None
    parts = competition_table(
        study.results,
        findings.control,
        alpha=findings.alpha,
        missing=findings.fit.settings.missing,
        tolerance=study.tolerance,
        zero_below=study.zero_below,
    )
    render = partial(render_table, *parts, highlight=findings.control)
    fits_a_page = counts.n_instances <= _MOST_INSTANCES and counts.n_algorithms <= MOST_IN_MATRIX
    fold = "" if fits_a_page else "The scores on each instance"
    shows = "the mean and standard deviation on each instance"
    return ReportTable(name="instances", render=render, fold=fold, shows=shows)


def _deviations(study: DataFindings, findings: Findings | None) -> ReportTable | None:
    """The mean deviation by stratum, where percentages suit the scores."""
    scaled = study.normalised or study.results
    if findings is None or findings.strata is None or study.means is None:
        return None
    if scaled.normalisation is None or scaled.normalisation.method != "deviation":
        return None
    settings = findings.fit.settings
    render = partial(
        untold(GAPS)(tables.deviations),
        scaled,
        by=list(settings.by),
        missing=settings.missing,
        highlight=findings.control,
    )
    n_strata = len(findings.strata) // len(findings.summary)
    fits_a_page = n_strata <= _MOST_INSTANCES and len(findings.summary) <= MOST_IN_MATRIX
    fold = "" if fits_a_page else "The mean deviation in each stratum"
    shows = f"the mean percentage deviation by {joined(settings.by)}"
    return ReportTable(name="deviations", render=render, fold=fold, shows=shows)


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


def _score_sentence(results: Results) -> str:
    name = results.reading.score_name
    if holds_battles(results.reading):
        return ""
    if name == "score":
        return for_the_scores(results.direction)
    return f"The measure is {name}; {results.direction}."


def _holes(study: DataFindings) -> Iterator[str]:
    counts = study.counts
    if counts.n_gaps and (study.results.data["count"].values != 1).any():
        yield "Not every algorithm has a score on every instance."
    elif counts.n_gaps:
        cells = counts.n_algorithms * counts.n_instances
        yield f"There is no score for {counts.n_gaps:,} of the {cells:,} combinations."
    if counts.n_failures:
        yield f"Of {counted(counts.n_scores, 'run')}, {counts.n_failures:,} failed."
