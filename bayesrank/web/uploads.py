"""An upload, held in memory, and how it reads under the form's options."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from bayesrank._core.errors import DirectionError, InputError
from bayesrank._core.formatting import visible
from bayesrank._core.options import Keywords
from bayesrank._core.questions import OpenPoint, Question
from bayesrank.data.results import Results
from bayesrank.readers import read
from bayesrank.readers.options import checked_options
from bayesrank.readers.parsing.files import gather
from bayesrank.readers.parsing.several_files import table_of_files
from bayesrank.readers.parsing.table import Account
from bayesrank.web.fields import FIELD_NAMED, reading_options

_PREVIEW_LINES, _PREVIEW_WIDTH, _PREVIEW_BYTES = 6, 160, 2**14
MOST_VALUES, _MOST_COLUMNS = 40, 200


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """A reading under the form's `texts`: its `results`, or its `error`, which may be a `question`.

    Results that lack a direction are for show only. `columns` are the file's own, each with its
    values if these are few.
    """

    texts: Mapping[str, str] = field(default_factory=dict)
    results: Results | None = None
    error: str = ""
    question: OpenPoint | None = None
    needs_direction: bool = False
    columns: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def answers(self) -> list[dict[str, str]]:
        """The texts that each choice of the question gives to fields. An empty one clears it."""
        return [
            {name: FIELD_NAMED[name].text_of(value) for name, value in choice.keywords.items()}
            for choice in (self.question.choices if self.question else ())
        ]


@dataclass(frozen=True)
class Upload:
    """The name and contents of each file."""

    files: tuple[tuple[str, bytes], ...]

    @property
    def name(self) -> str:
        """For the page's heading."""
        n_others = len(self.files) - 1
        return visible(self.files[0][0]) + f" and {n_others:,} more" * bool(n_others)

    @property
    def preview(self) -> str:
        """The first lines, if the first file is text."""
        start = self.files[0][1][:_PREVIEW_BYTES]
        if b"\0" in start:
            return ""
        lines = start.decode("utf-8-sig", errors="replace").expandtabs().splitlines()
        return "\n".join(
            visible(line[:_PREVIEW_WIDTH]) + "…" * (len(line) > _PREVIEW_WIDTH)
            for line in lines[:_PREVIEW_LINES]
        )

    def attempt(self, texts: Mapping[str, str]) -> Attempt:
        """Read it. Without a direction, read it all the same, to show what it holds."""
        results, error, question, needs_direction = None, "", None, False
        try:
            options = reading_options(texts)
            try:
                results = read(self._streams(), **options)
            except DirectionError:
                needs_direction = True
                results = self._read_for_show(options)
        except Question as asked:
            # The later points depend on the answer to the first.
            error, question = asked.points[0].text, asked.points[0]
        except InputError as fault:
            error = str(fault)
        is_table = results is None or bool(results.reading.roles)
        return Attempt(
            texts=texts,
            results=results,
            error=error,
            question=question,
            needs_direction=needs_direction,
            columns=self._columns(texts.get("sheet")) if is_table else {},
        )

    def _read_for_show(self, options: Keywords) -> Results:
        # Traces that only ever rise are refused as costs.
        others = {name: value for name, value in options.items() if name != "higher_is_better"}
        with suppress(InputError):
            return read(self._streams(), higher_is_better=False, **others)
        return read(self._streams(), higher_is_better=True, **others)

    def _columns(self, sheet: str | None) -> dict[str, list[str]]:
        try:
            options = checked_options({"sheet": sheet})
            table = table_of_files(gather(self._streams()), options, Account())
        except InputError:
            return {}
        return {
            column.name: column.labels.names if len(column.labels) <= MOST_VALUES else []
            for column in table.columns[:_MOST_COLUMNS]
            if column.name
        }

    def _streams(self) -> list[io.BytesIO]:
        streams = []
        for name, content in self.files:
            streams.append(stream := io.BytesIO(content))
            stream.name = name
        return streams
