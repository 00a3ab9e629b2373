"""From a fit to a document."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bayesrank._core.errors import InputError, untold
from bayesrank._core.notes import GAPS
from bayesrank._core.validation import (
    check_choice,
    check_count,
    check_nonnegative,
    check_probability,
)
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.reading import holds_battles
from bayesrank.data.results import Results
from bayesrank.data.selection import positions_of
from bayesrank.posterior.checks.kinds import HIDDEN_BY_TIES
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.reporting import naming
from bayesrank.reporting.document import LABEL_PREFIX, Block, Document, Section
from bayesrank.reporting.findings import (
    DataFindings,
    Findings,
    along_effort,
    or_refusal,
    treatment_of,
)
from bayesrank.reporting.sections import (
    answer,
    checks,
    classical,
    effort,
    factors,
    leaderboard,
    margins,
    models,
    posterior,
    scores,
    strata,
)
from bayesrank.reporting.sections.methods import methods
from bayesrank.tables.rendering import check_width

TESTS = ("wilcoxon", "sign", "mann-whitney", "nemenyi", "mean-ranks")
_SHARE_OF_CURVES = 0.7


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The options of `report` that shape its contents."""

    title: str | None = None
    control: str | None = None
    level: float = 0.95
    alpha: float = 0.05
    test: str | None = None
    rope: float | None = None
    folds: int | None = None
    curves: bool = True
    unit: str | None = None
    target: PerInstance | None = None
    label_prefix: str = LABEL_PREFIX
    width: float | None = None

    def check(self, results: Results) -> None:
        """Refuse what cannot be done, before any long work."""
        check_probability("level", self.level)
        check_probability("alpha", self.alpha)
        check_choice("curves", self.curves, (True, False))
        if self.control is not None:
            if not isinstance(self.control, str):
                raise InputError(
                    f"`control=` is {self.control!r}. Give one algorithm's name, as text."
                )
            positions_of(self.control, results.algorithms, "algorithm")
        if not re.fullmatch(r"[\w:.-]+", str(self.label_prefix), re.ASCII):
            raise InputError(
                f"`label_prefix=` is {self.label_prefix!r}. Give letters, digits or hyphens, such "
                "as 'cec'."
            )
        check_width(self.width)
        if self.test is not None:
            check_choice("test", self.test, TESTS)
        if self.rope is not None:
            check_nonnegative("rope", self.rope)
        if self.folds is not None:
            check_count("folds", self.folds, minimum=2)
            if len(results.instances) > 1 and results.data.sizes["run"] > 1:
                raise InputError(
                    "`folds=` corrects the answer on one data set, and here several count once "
                    "each. Leave it out."
                )
        for name in ("unit", "target"):
            if getattr(self, name) is not None and (results.traces is None or not self.curves):
                raise InputError(
                    f"`{name}=` concerns the curves along effort, and this report has none. "
                    "Leave it out."
                )
        if results.traces is not None:
            results.traces.unit_named(self.unit)


@untold(GAPS, HIDDEN_BY_TIES)  # the fit has warned of these, and the document has the details
def compose(
    source: Fit | Results,
    choices: Choices,
    *,
    beside: Fit | None = None,
    seed: int,
    report: Callable[[float], None],
) -> Document:
    """The document of a fit, or of the results of one algorithm.

    `beside` is the Plackett-Luce fit to show beside a two-stage one. `report` takes the share done.
    """
    fit, results = (source, source.results) if isinstance(source, Fit) else (None, source)
    findings, curves, done, part = None, None, 0.0, naming.selection(results.reading)
    if fit is not None:
        part = ", ".join(filter(None, [part, state_of(fit).focus.label]))
        if choices.control not in (None, *fit.algorithms):
            raise InputError(f"'{choices.control}' has no score, so it cannot be `control=`.")
        found = partial(Findings, level=choices.level, alpha=choices.alpha, test=choices.test)
        findings = found(
            fit=fit,
            control=choices.control,
            rope=choices.rope,
            folds=choices.folds,
            beside=None if beside is None else found(fit=beside),
        )
    title = choices.title or naming.title(results, choices.control, part)
    paper_title = choices.title or naming.title(results, choices.control, part, by_file=False)
    results = naming.with_plain_measure(results)
    if choices.curves and results.traces is not None and (findings is None or findings.observed):
        done = _SHARE_OF_CURVES
        analyse = partial(
            along_effort,
            results,
            fit,
            unit=choices.unit,
            target=choices.target,
            level=choices.level,
            seed=seed,
            progress=lambda share: report(share * _SHARE_OF_CURVES),
        )
        # A target was asked for by name, so a fault in it is an error and not a remark.
        curves = or_refusal(analyse) if choices.target is None else analyse()
    study = DataFindings(
        results=results, part=part, seed=seed, effort=curves, treatment=treatment_of(fit)
    )
    outline, sections = _outline(study, findings), []
    for place, (name, heading, blocks) in enumerate(outline):
        report(done + (1 - done) * place / len(outline))
        sections.append(Section(name=name, title=heading, blocks=tuple(blocks)))
    direction = f"; {results.direction}" * (not holds_battles(results.reading))
    return Document(
        title=title,
        paper_title=paper_title,
        subtitle=scores.size_of(results) + f" with {part}" * bool(part) + direction,
        headline=answer.headline(study, findings),
        answer=tuple(answer.blocks(study, findings)),
        sections=tuple(section for section in sections if section.blocks),
        methods=methods(study, findings),
        label_prefix=choices.label_prefix,
        width=choices.width,
    )


def _outline(
    study: DataFindings, findings: Findings | None
) -> list[tuple[str, str, Iterator[Block]]]:
    """Each section's name, its title, and its blocks, which are made as they are read."""
    data = ("data", "The data", scores.blocks(study, findings))
    curves = ("effort", "Along effort", effort.blocks(study, findings))
    if findings is None:
        return [data, curves]
    return [
        ("leaderboard", "The leaderboard", leaderboard.blocks(findings)),
        data,
        ("posterior", "The probability of being best", posterior.blocks(findings)),
        ("factors", "Which component matters", factors.blocks(findings)),
        ("strata", "By kind of instance", strata.blocks(study, findings)),
        curves,
        ("models", "Wins and lower places", models.blocks(findings)),
        ("margins", "The size of the differences", margins.blocks(findings)),
        ("checks", "Checks", checks.blocks(findings)),
        ("classical", "Classical tests", classical.blocks(findings)),
    ]
