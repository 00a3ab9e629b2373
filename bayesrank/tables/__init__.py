"""Tables as plain text, CSV, JSON, Markdown, LaTeX and HTML."""

from bayesrank.tables.benchmark_tables import deviations, instances
from bayesrank.tables.factors import effects
from bayesrank.tables.latex_text import escape_latex
from bayesrank.tables.leaderboards import leaderboard
from bayesrank.tables.paper import pairs, proportions, scores, summary, tests
from bayesrank.tables.rendering import render
from bayesrank.tables.several_measures import measures

__all__ = [
    "deviations",
    "effects",
    "escape_latex",
    "instances",
    "leaderboard",
    "measures",
    "pairs",
    "proportions",
    "render",
    "scores",
    "summary",
    "tests",
]
