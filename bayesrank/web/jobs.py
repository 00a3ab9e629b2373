"""An analysis that runs beside the page, and can be watched and cancelled."""

import io
import logging
import threading
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from bayesrank._core.errors import InputError
from bayesrank._core.options import Keywords
from bayesrank.data.results import Results
from bayesrank.reporting import html, latex
from bayesrank.reporting.composing import Choices, compose
from bayesrank.reporting.fitting import fit_models
from bayesrank.web.wording import with_labels

PAGE, ARCHIVE = "report.html", "report.zip"
UNEXPECTED = "bayesrank met a fault of its own. The terminal that runs the server has the details."
_SECONDS_BETWEEN_TRIES = 0.2
_log = logging.getLogger(__name__)


class _Cancelled(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class FinishedReport:
    """A finished report: what the page shows, and each file to download."""

    title: str
    article: Markup
    files: Mapping[str, bytes]


class Job:
    """It starts at once. `share` is that of the present `stage`, or None where it is not known.

    `links` is the address of its files.
    """

    def __init__(
        self,
        results: Results,
        model: Keywords,
        choices: Choices,
        *,
        links: str,
        slots: threading.Semaphore,
    ) -> None:
        self._links = links
        self.stage = "Waiting for other analyses to finish"
        self.share: float | None = None
        self.error = ""
        self.product: FinishedReport | None = None
        self._started, self._cancelled = time.monotonic(), threading.Event()
        threading.Thread(
            target=self._run, args=(results, model, choices, slots), daemon=True
        ).start()

    @property
    def state(self) -> Literal["running", "done", "failed", "cancelled"]:
        """It counts as cancelled at once, though its thread may still be at work."""
        if self._cancelled.is_set():
            return "cancelled"
        return "done" if self.product else "failed" if self.error else "running"

    @property
    def seconds(self) -> int:
        """Since it was asked for."""
        return int(time.monotonic() - self._started)

    def cancel(self) -> None:
        """Stop at the next report of progress. A finished report stays."""
        if self.state == "running":
            self._cancelled.set()

    def _run(
        self, results: Results, model: Keywords, choices: Choices, slots: threading.Semaphore
    ) -> None:
        while not slots.acquire(timeout=_SECONDS_BETWEEN_TRIES):
            if self._cancelled.is_set():
                return
        try:
            self.product = self._analyse(results, model, choices)
        except _Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except Exception:
            _log.exception("An analysis failed.")
            self.error = UNEXPECTED
        finally:
            slots.release()

    def _analyse(self, results: Results, model: Keywords, choices: Choices) -> FinishedReport:
        self._advance("Preparing the model", None)
        source, beside = fit_models(results, model, lambda done: self._advance("Sampling", done))
        curves = choices.curves and results.traces is not None
        stage = "Analysing each effort, and drawing" if curves else "Checking, testing and drawing"
        self._advance(stage, 0)
        document = compose(
            source,
            choices,
            beside=beside,
            seed=model["rng"],
            report=lambda done: self._advance(stage, done),
        )
        for place, figure in enumerate(document.figures):
            self._advance("Saving the figures", place / len(document.figures))
            for format in ("svg", "pdf"):
                figure.to_bytes(format)
        self._advance("Saving the tables", None)
        files = latex.to_files(document, with_labels)
        files[PAGE] = html.to_page(document, with_labels).encode()
        return FinishedReport(
            title=document.title,
            article=html.to_article(document, with_labels, links=self._links),
            files=files | {ARCHIVE: _zipped(files)},
        )

    def _advance(self, stage: str, share: float | None) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        self.stage, self.share = stage, share


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"report/{name}", content)
    return buffer.getvalue()
