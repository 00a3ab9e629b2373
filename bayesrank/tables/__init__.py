"""Tables as plain text, CSV, JSON, Markdown, LaTeX and HTML."""

from bayesrank.tables.factors import effects
from bayesrank.tables.latex_text import escape_latex
from bayesrank.tables.paper import pairs, proportions, scores, summary, tests
from bayesrank.tables.rendering import render

__all__ = [
    "effects",
    "escape_latex",
    "pairs",
    "proportions",
    "render",
    "scores",
    "summary",
    "tests",
]
