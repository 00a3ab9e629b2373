"""What `Results` hold and how they were read, as counts, as text and as HTML."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from math import comb

import numpy as np
import pandas as pd

from bayesrank._core.arrays import group_sizes, group_starts
from bayesrank._core.errors import listing
from bayesrank._core.formatting import counted
from bayesrank._core.notes import of_kind
from bayesrank.data.reading import BUDGET, holds_battles
from bayesrank.data.scores import Scores, cell_of_records, record_losses, record_magnitudes
from bayesrank.data.tie_rule import sort_into_places


@dataclass(frozen=True, kw_only=True)
class Counts:
    """How much a study holds.

    Attributes
    ----------
    n_scores : int
        The runs that were made, failures included.
    min_runs, max_runs : int
        The fewest and most runs that an algorithm has on an instance on which it ran.
    n_ties : int
        The scores that equal another algorithm's on the same instance, and in the same run where
        runs have ids. Failures are not counted.
    n_gaps : int
        The pairs of an instance and an algorithm that have no score. Battles have none.
    n_blank_runs : int
        The blank scores of other pairs.
    """

    n_instances: int
    n_algorithms: int
    n_scores: int
    min_runs: int
    max_runs: int
    n_ties: int
    n_gaps: int
    n_blank_runs: int
    n_failures: int


def count(results: Scores) -> Counts:
    """Count instances, algorithms, runs, ties, gaps and failures."""
    data, losses = results.data, record_losses(results)
    instance, algorithm = data["instance_index"].values, data["algorithm_index"].values
    ran = ~np.isnan(losses)
    starts = group_starts(instance, algorithm)
    runs = np.add.reduceat(ran.astype(np.int64), starts)
    blanks = (group_sizes(starts, len(ran)) - runs)[runs > 0]
    runs = runs[runs > 0]
    n_cells = data.sizes["instance"] * data.sizes["algorithm"]
    return Counts(
        n_instances=data.sizes["instance"],
        n_algorithms=data.sizes["algorithm"],
        n_scores=int(runs.sum()),
        min_runs=int(runs.min()),
        max_runs=int(runs.max()),
        n_ties=_count_ties(results, losses),
        n_gaps=0 if holds_battles(results.reading) else n_cells - len(runs),
        n_blank_runs=int(blanks.sum()),
        n_failures=int(np.isposinf(losses).sum()),
    )


def _count_ties(results: Scores, losses: np.ndarray) -> int:
    data, finished = results.data, losses < np.inf
    if not finished.any():
        return 0
    ranking = data["instance_index"].values.astype(np.int64)
    if data.attrs["has_run_ids"]:
        ranking = ranking * data.sizes["run"] + data["run_index"].values
    magnitude = record_magnitudes(results)[finished]
    places = sort_into_places(ranking[finished], losses[finished], magnitude=magnitude)
    algorithm = data["algorithm_index"].values[finished][places.order]
    blocks = np.flatnonzero(~places.tied)
    shared = np.minimum.reduceat(algorithm, blocks) < np.maximum.reduceat(algorithm, blocks)
    return int(group_sizes(blocks, len(algorithm))[shared].sum())


def overview_line(results: Scores) -> str:
    """The reading in one sentence."""
    reading, sizes = results.reading, results.data.sizes
    runs = f", up to {sizes['run']:,} runs each" if sizes["run"] > 1 else ""
    if runs and results.data.attrs["has_run_ids"]:
        runs = f", {sizes['run']:,} run ids"
    score = "" if reading.score_name == "score" else f"score '{reading.score_name}', "
    budget = "".join(f" {note}" for note in of_kind(reading.notes, BUDGET))
    extent = f"on {counted(sizes['instance'], 'instance')}{runs}; {score}{results.direction}"
    if holds_battles(reading):
        extent = f"in {counted(results.data['count'].values.sum(), 'battle')}"
    return (
        f"Read '{reading.source}' ({reading.layout}): {counted(sizes['algorithm'], 'algorithm')} "
        f"{extent}.{budget}"
    )


def overview_rows(
    results: Scores, *, direction: str | None = None, limit: int = 8
) -> list[tuple[str, str]]:
    """Headings and their text. `direction` replaces the results' own, and `limit` cuts lists."""
    reading, counts = results.reading, count(results)
    runs = f"{counts.min_runs:,}" + f" to {counts.max_runs:,}" * (counts.max_runs > counts.min_runs)
    if counts.max_runs > 1:
        runs += ", with ids" if results.data.attrs["has_run_ids"] else ", unpaired"
    observed = results.data["count"].values
    weighted = f", observed {observed.sum():,.10g} times in all" if (observed != 1).any() else ""
    blanks = f", and {counted(counts.n_blank_runs, 'blank run')}" if counts.n_blank_runs else ""
    rows = [
        ("Source", f"{reading.source} ({reading.layout})"),
        ("Score", f"{reading.score_name}; {direction or results.direction}"),
        ("Algorithms", f"{counts.n_algorithms:,}: {listing(results.algorithms, limit)}"),
        ("Instances", f"{counts.n_instances:,}{weighted}: {listing(results.instances, 5)}"),
        ("Runs", f"{runs} ({counted(counts.n_scores, 'score')} in all)"),
        ("Ties", f"{counts.n_ties:,} ({counts.n_ties / counts.n_scores:.1%} of the scores)"),
        ("Gaps", f"{counts.n_gaps:,} not run{blanks}"),
        ("Failures", f"{counts.n_failures:,}"),
    ]
    if holds_battles(reading):
        rows[3:] = _battle_rows(results)
    if not results.descriptors.columns.empty:
        rows.append(("Descriptors", listing(results.descriptors.columns, limit)))
    if not results.factors.columns.empty:
        rows.append(("Factors", listing(results.factors.columns, limit)))
    if results.traces is not None:
        rows.append(("Traces", f"best so far, along {listing(results.traces.units)}"))
    if results.normalisation is not None:
        rows.append(("Normalised", results.normalisation.description))
    by_role = defaultdict(list)
    for column, role in reading.roles.items():
        by_role[role].append(column)
    sections = {
        "Columns": [f"{role}: {listing(columns, limit)}" for role, columns in by_role.items()],
        "Left out": reading.left_out,
        "Notes": reading.notes,
    }
    for heading, texts in sections.items():
        rows += [("" if position else heading, text) for position, text in enumerate(texts)]
    return rows


def battle_records(results: Scores) -> pd.DataFrame:
    """Each algorithm's number of `opponents`, and its `wins`, `ties` and `losses` in battles."""
    (instance, algorithm), k = cell_of_records(results), len(results.algorithms)
    # A selection of algorithms leaves some battles with one side.
    first = np.flatnonzero(instance[1:] == instance[:-1])
    own, other = np.append(first, first + 1), np.append(first + 1, first)
    losses, count = record_losses(results), results.data["count"].values[instance[own]]
    outcome = np.sign(losses[own] - losses[other]).astype(int) + 1
    tally = np.bincount(3 * algorithm[own] + outcome, count, 3 * k).reshape(k, 3)
    index = pd.Index(results.algorithms, name="algorithm")
    records = pd.DataFrame(tally.astype(int), index, ["wins", "ties", "losses"])
    met = np.unique(algorithm[own].astype(np.int64) * k + algorithm[other])
    return records.assign(opponents=np.bincount(met // k, minlength=k))


def _battle_rows(results: Scores) -> list[tuple[str, str]]:
    wins, ties, _, opponents = battle_records(results).sum()
    pairs = counted(comb(len(results.algorithms), 2), "pair")
    return [
        ("Battles", f"{wins + ties // 2:,}, between {opponents // 2:,} of {pairs}"),
        ("Ties", f"{ties // 2:,}"),
    ]


def rows_as_text(rows: list[tuple[str, str]]) -> str:
    """Two aligned columns."""
    lines = []
    for heading, text in rows:
        wrapped = textwrap.wrap(text, 85, break_on_hyphens=False, break_long_words=False)
        lines.append(f"{heading:<13}" + f"\n{'':<15}".join(wrapped))
    return "\n".join(lines)


def overview_html(results: Scores) -> str:
    """The overview as an HTML table."""
    style = 'style="text-align: left; vertical-align: top"'
    rows = "".join(
        f"<tr><th {style}>{heading}</th><td {style}>{escape(text)}</td></tr>"
        for heading, text in overview_rows(results)
    )
    # These classes stop notebooks from setting a name between dollar signs as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'
