"""Results that print as a few paragraphs around a table, in a terminal and in a notebook."""

import html
import textwrap
from typing import TypeAlias

import pandas as pd

from bayesrank._core.formatting import counted, format_frame

Section: TypeAlias = str | pd.DataFrame

_SHOWN_ROWS, _WIDTH = 20, 100


class Printable:
    """Gives both reprs to a class that lists its paragraphs and tables."""

    def _sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return "\n\n".join(
                textwrap.fill(part, _WIDTH, break_on_hyphens=False)
                if isinstance(part, str)
                else part.to_string()
                for part in self._shown()
            )

    def _repr_html_(self) -> str:
        parts = [
            f"<p>{html.escape(part)}</p>" if isinstance(part, str) else part.to_html(border=0)
            for part in self._shown()
        ]
        # Notebooks must not typeset a name such as $cost$ as mathematics.
        return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])

    def _shown(self) -> list[Section]:
        shown: list[Section] = []
        for part in self._sections():
            if isinstance(part, str):
                shown.append(part)
                continue
            table = format_frame(part.head(_SHOWN_ROWS))
            shown.append(table.rename_axis(index=None, columns=part.index.name))
            if len(part) > _SHOWN_ROWS:
                shown.append(f"... and {counted(len(part) - _SHOWN_ROWS, 'more row')}")
        return shown
