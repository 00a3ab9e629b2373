"""An upload, held in memory, and how it reads under the form's options."""

import io
from collections.abc import Mapping
from dataclasses import dataclass

from bayesrank._core.errors import DirectionError, InputError
from bayesrank._core.formatting import visible
from bayesrank._core.options import Keywords
from bayesrank.data.results import Results
from bayesrank.readers import read
from bayesrank.web.fields import reading_options

_PREVIEW_LINES, _PREVIEW_WIDTH, _PREVIEW_BYTES = 6, 160, 2**14


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """A reading: its `results`, or its `error`. Results that lack a direction are for show only."""

    results: Results | None = None
    error: str = ""
    needs_direction: bool = False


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
        try:
            options = reading_options(texts)
            try:
                return Attempt(results=self._read(options))
            except DirectionError:
                shown = self._read(options | {"higher_is_better": False})
                return Attempt(results=shown, needs_direction=True)
        except InputError as error:
            return Attempt(error=str(error))

    def _read(self, options: Keywords) -> Results:
        streams = []
        for name, content in self.files:
            streams.append(stream := io.BytesIO(content))
            stream.name = name
        return read(streams, **options)
