"""`report`: from a fit to files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from bayesrank._core.errors import InputError
from bayesrank._core.files import atomic_path, check_writable
from bayesrank._core.progress import Progress, part_of, progress_reporter
from bayesrank._core.validation import Seed, check_choice, fix_seed
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.results import Results
from bayesrank.posterior.fit import Fit
from bayesrank.reporting import html, latex
from bayesrank.reporting.composing import Choices, compose
from bayesrank.reporting.document import LABEL_PREFIX, Document
from bayesrank.reporting.fitting import fit_models
from bayesrank.reporting.prose import Wording

_MANIFEST = ".bayesrank-files"
_SHARE_OF_FIT = 0.2


def report(
    source: Fit | Results,
    path: str | os.PathLike[str],
    *,
    format: Literal["html", "latex"] = "html",
    title: str | None = None,
    control: str | None = None,
    level: float = 0.95,
    alpha: float = 0.05,
    test: str | None = None,
    rope: float | None = None,
    folds: int | None = None,
    curves: bool = True,
    unit: str | None = None,
    target: PerInstance | None = None,
    label_prefix: str = LABEL_PREFIX,
    width: float | None = None,
    rng: Seed = None,
    progress: Progress = True,
    **fit_options: object,
) -> Path:
    """Write the answer in sentences, with its figures, tables, checks and a methods paragraph.

    Parameters
    ----------
    source : Fit or Results
        A fit gives the report its answer. Results are fitted with both models: the two-stage
        answer leads, and the Plackett-Luce one stands beside it. One algorithm is only described.
    path : str or path
        A file that ends in .html, or for LaTeX a folder: a new one, or an earlier report's.
    format : {"html", "latex"}
        One self-contained page, or a section with its figures and tables as files.
    title : str, optional
        By default it names the file or the control, and any `where=`.
    control : str, optional
        Your algorithm. The report is then about it: its probability of being best, whom it beats
        and loses to, where, and from which budget on.
    level : float
        The probability that each credible interval holds.
    alpha : float
        The significance level of the tests and of the model check.
    test : {"wilcoxon", "sign", "mann-whitney", "nemenyi", "mean-ranks"}, optional
        The classical test of pairs, as in `baselines.posthoc`.
    rope : float, optional
        Add a section on whether mean scores differ by more than this, in the score's unit.
    folds : int, optional
        For cross-validation on one data set: the folds in a repetition, if no column tells.
    curves : bool
        Whether to add the curves along effort where the results have traces. They take a fit at
        each of up to 50 efforts.
    unit, target
        As in `anytime.analyse`.
    label_prefix : str
        What LaTeX labels start with, as in `fig:bayesrank-weights`. Give each section its own.
    width : float, optional
        The paper's text width in inches, for which LaTeX tables are set: about 7 with two columns.
    rng : int or numpy.random.Generator, optional
        For results only: the report of a fit uses that fit's seed.
    progress : bool or callable
        Show a bar on long work, or call this with the share that is done.
    **fit_options
        For results only: options of `bayesrank.fit`, such as `by=`. With `model=`, only that
        model is fitted.

    Returns
    -------
    pathlib.Path
        The page or the folder.
    """
    if not isinstance(source, Fit | Results):
        raise InputError(
            f"Cannot report on a {type(source).__name__}. Give the result of `bayesrank.fit`."
        )
    if isinstance(source, Fit) and rng is not None:
        raise InputError("The report of a fit uses that fit's seed. Leave out `rng=`.")
    if isinstance(source, Fit) and fit_options:
        raise InputError(
            f"The report of a fit keeps that fit's settings. Leave out `{min(fit_options)}=`, or "
            "give the results in place of the fit."
        )
    choices = Choices(
        title=title,
        level=level,
        alpha=alpha,
        test=test,
        rope=rope,
        folds=folds,
        curves=curves,
        unit=unit,
        target=target,
        control=control,
        label_prefix=label_prefix,
        width=width,
    )
    choices.check(source.results if isinstance(source, Fit) else source)
    destination = check_destination(path, format)
    seed = source.settings.fixed_seed if isinstance(source, Fit) else fix_seed(rng)
    start, beside = 0.0, None
    if isinstance(source, Results):
        start, options = _SHARE_OF_FIT, {**fit_options, "rng": seed}
        source, beside = fit_models(source, options, part_of(progress, 0, start))
    with progress_reporter(part_of(progress, start, 1), "Writing the report") as advance:
        document = compose(source, choices, beside=beside, seed=seed, report=advance)
        write(document, destination, format)
        advance(1.0)
    return destination


def check_destination(
    path: str | os.PathLike[str], format: str, *, keep: Iterable[str] = ()
) -> Path:
    """Refuse a place that cannot be written, or where the report would replace others' files."""
    check_choice("format", format, ("html", "latex"))
    place = Path(path).expanduser()
    is_page = place.suffix.lower() in {".html", ".htm"}
    if format == "html":
        if not is_page:
            raise InputError(
                f"'{place}' does not end in .html. Name the page so, or pass "
                '`format="latex"` to write a folder for LaTeX.'
            )
        return check_writable(place, keep=keep)
    if not place.is_dir():
        if place.exists() or is_page or place.suffix.lower() in {".tex", ".pdf"}:
            raise InputError(
                f"A LaTeX report is a folder, and '{place}' names a file. Name a folder."
            )
        return check_writable(place)
    if any(place.iterdir()) and not (place / _MANIFEST).is_file():
        raise InputError(
            f"'{place}' holds other files, which the report might replace. Name a new folder."
        )
    check_writable(place / latex.SECTION)
    return place


def write(document: Document, destination: Path, format: str, wording: Wording = str) -> None:
    """Write to a checked destination. All is rendered before the first file is touched."""
    if format == "html":
        _write_file(destination, html.to_page(document, wording).encode())
        return
    files, manifest = latex.to_files(document, wording), destination / _MANIFEST
    earlier = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    for folder in ("figures", "tables"):
        (destination / folder).mkdir(parents=True, exist_ok=True)
        # A figure of the earlier report would pass for one of this.
        for file in (destination / folder).iterdir():
            if (name := f"{folder}/{file.name}") in earlier and name not in files:
                file.unlink()
    _write_file(manifest, "\n".join(files).encode())
    for name, content in files.items():
        _write_file(destination / name, content)


def _write_file(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)
