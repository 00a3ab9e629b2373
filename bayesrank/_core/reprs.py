"""Results that print as a few paragraphs around a table, in a terminal and in a notebook."""

import html
import textwrap
from typing import ClassVar, TypeAlias

import pandas as pd

from bayesrank._core.formatting import counted, format_frame, visible

Section: TypeAlias = str | pd.DataFrame

_WIDTH = 100


class Printable:
    """Gives both reprs to a class that lists its paragraphs and tables."""

    _most_rows: ClassVar[int | None] = 20

    def _sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return "\n\n".join(
                textwrap.fill(part, _WIDTH, break_on_hyphens=False)
                if isinstance(part, str)
                else part.to_string(sparsify=False)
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
                shown.append(visible(part))
                continue
            table = format_frame(part.iloc[: self._most_rows])
            table = table.rename(index=lambda label: visible(str(label)))
            if table.index.nlevels == 1:
                table = table.rename_axis(index=None, columns=part.index.name)
            shown.append(table)
            if len(part) > len(table):
                shown.append(f"... and {counted(len(part) - len(table), 'more row')}")
        return shown
