"""Column names as a paper prints them."""

from collections.abc import Mapping
from dataclasses import replace

from bayesrank._core.formatting import format_percent
from bayesrank.tables.text_table import TextTable

_HEADINGS = {
    "prob_best": "P(best)",
    "prob_strongest": "P(strongest)",
    "prob_beats": "P(beats)",
    "prob_stronger": "P(stronger)",
    "prob_most_wins": "P(most wins)",
    "n_compared": "Compared",
    "sd": "SD",
    "iqr": "IQR",
    "q25": "Q1",
    "q75": "Q3",
    "n": "n",
    "df": "df",
    "record": "Wins / ties / losses",
    "n_failed": "Failed",
    "pvalue": "p",
    "corrected_pvalue": "Corrected p",
    "exact_pvalue": "Exact p",
    "iman_davenport_pvalue": "Iman-Davenport p",
}


def in_words(
    table: TextTable, *, level: float | None = None, own: Mapping[str, str] | None = None
) -> TextTable:
    """The table with headings in words. `level` is that of its interval."""
    share = format_percent(level) if level else "Interval"
    known = {**_HEADINGS, "ci_low": f"{share} low", "ci_high": f"{share} high", **(own or {})}
    header = [known.get(name, name.replace("_", " ").capitalize()) for name in table.header]
    return replace(table, header=header)
