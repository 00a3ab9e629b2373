"""The methods paragraph: all that it takes to repeat the analysis."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from bayesrank import anytime
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_percent, joined, plural, set_apart, within_sentence
from bayesrank._core.notes import of_kind
from bayesrank._core.reprs import counted
from bayesrank._version import __version__
from bayesrank.data.reading import holds_battles
from bayesrank.data.units.cells import summary_of_runs
from bayesrank.magnitude import CorrelatedTResult
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.display import weights_text
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.reporting import references
from bayesrank.reporting.document import Paragraph, paragraph
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.sections import leaderboard
from bayesrank.reporting.sections.classical import tests_in_words
from bayesrank.reporting.sections.scores import extent

Parts: TypeAlias = Iterator[str | references.Reference]

_PACKAGES = {"nutpie": "nutpie", "numpy": "NumPy", "scipy": "SciPy"}


def methods(study: DataFindings, findings: Findings | None) -> Paragraph:
    """The data, the model, the sampler, the tests and the software."""
    results = study.results
    name = results.reading.score_name
    measure = "the scores" if name == "score" else name
    judged = f", judging by {measure} ({results.direction})" * (not holds_battles(results.reading))
    opening = [
        f"We analysed {extent(study)}{judged}.",
        f"The analysis covers only the results with {study.part}." * bool(study.part),
        study.budget,
    ]
    if findings is None:
        seed = f"The seed was {study.seed}." if study.effort else ""
        software = (f"We used bayesrank {__version__}", references.BAYESRANK, ".")
        return paragraph(*opening, *_scales(study), *_effort(study), seed, *software)
    fit = findings.fit
    model = paragraph(*opening, *_model(fit), *_other_model(findings))
    evidence = paragraph(
        *_runs(study, fit), *_families_and_weights(fit), *_ties_and_gaps(study, fit)
    )
    others = paragraph(
        *_check(findings),
        *leaderboard.methods(findings),
        *_tests(study, findings),
        *_margins(findings),
        *_scales(study),
        *_effort(study, in_part=bool(state_of(fit).focus)),
        *_stand_in(study, fit),
    )
    computing = paragraph(*_sampling(findings), *_software(fit), once="computing")
    pieces = (model, evidence, others, replace(computing, again="Sampling and software were as in"))
    parts = [part for piece in pieces for part in (" ", *piece.parts) if piece.parts]
    return Paragraph(tuple(parts[1:]), pieces=pieces)


def _model(fit: Fit) -> Parts:
    state, depth = state_of(fit), fit.settings.depth
    yield f"The rankings were fitted with a Bayesian {state.model.family.title} model"
    yield from (references.LUCE, references.PLACKETT, references.CALVO, ".")
    yield from state.model.methods()
    if depth is not None:
        places = "place" if depth == 1 else f"{depth} places"
        yield f"Only the first {places} of each ranking counted."
    if state.focus:
        n_fitted = state.evidence.results.data["count"].values.sum()
        yield f"The model itself was fitted to all {counted(n_fitted, 'instance')}."


def _other_model(findings: Findings) -> Parts:
    if (plain := findings.beside) is not None:
        yield "The plain Plackett-Luce model, with 𝑎 = 1 and τ = 0, was fitted for comparison."
        if not plain.fit.diagnostics.converged:
            yield "Its sampler did not converge."


def _runs(study: DataFindings, fit: Fit) -> Parts:
    how, paired = fit.settings.combine_runs, study.results.data.attrs["has_run_ids"]
    if study.counts.max_runs == 1:
        yield "Each instance gave one ranking."
        return
    if how in {"mean", "median"}:
        yield f"Runs were summarised by their {how}, so each instance gave one ranking."
        return
    if fit.unit == "run":
        yield "Each run counted as one unit of evidence."
    elif fit.settings.families or fit.settings.instance_weights is not None:
        yield "Every run gave a ranking, and the rankings of an instance shared its weight."
    else:
        yield (
            "The instance was the unit of evidence: every run gave a ranking, and an instance's "
            "rankings weighed 1 in all."
        )
    unpaired = "the log-likelihood was averaged over the ways of picking one run per algorithm"
    if paired:
        yield f"Runs were paired by their ids wherever these matched; otherwise {unpaired}."
    else:
        yield f"Runs had no ids, so {unpaired}."


def _families_and_weights(fit: Fit) -> Parts:
    settings, units = fit.settings, state_of(fit).evidence.units
    if settings.families:
        yield (
            f"The family was the unit of evidence: the instances formed {len(units.labels):,} "
            f"families by {joined(settings.families)}, and each of a family's m instances "
            "weighed 1/m."
        )
        if not np.allclose(units.evidence, units.portion, atol=0):
            yield "Here m counted only the instances of the algorithm that ran most in the family."
    if units.weighted:
        yield (
            f"Instances counted by {weights_text(settings)}, scaled to add up to Kish's effective "
            f"size{' within each stratum' * bool(settings.by)} ({units.portion.sum():,.1f} "
            f"{plural(units.kind)} in all)."
        )


def _ties_and_gaps(study: DataFindings, fit: Fit) -> Parts:
    settings, counts = fit.settings, study.counts
    if settings.tolerance:
        yield f"Neighbouring scores within {settings.tolerance:g} of each other counted as tied."
    if fit.tie_share == 0:
        yield "No ranking held a tie."
    else:
        share = f" (in {format_percent(fit.tie_share)} of the rankings)" * (fit.tie_share > 0)
        rule = "log-likelihood was averaged over the orders of the tied block"
        if settings.ties == "unknown":
            rule = (
                "likelihood was that of any order of the tied block, so the probabilities are "
                "as if a finer measure broke the ties"
            )
        yield f"For ties{share}, the {rule}."
    if holds_battles(study.results.reading):
        yield "Each instance was a battle, which ranked only the two algorithms that met in it."
    gaps = counts.n_gaps or counts.n_blank_runs
    if gaps and settings.missing == "worst":
        yield "Missing scores counted as failures."
    elif gaps:
        yield "Where scores were missing, a ranking covered the algorithms that ran."
    if counts.n_failures or (gaps and settings.missing == "worst"):
        yield "Failed runs ranked below all finished ones, in unknown order."


def _sampling(findings: Findings) -> Parts:
    settings = findings.fit.settings
    chains = counted(settings.chains, "chain")
    if settings.seed is None:
        yield f"We took {chains} of {settings.draws:,} posterior draws that were made separately,"
    else:
        yield f"We drew {chains} of {settings.draws:,} posterior draws with the No-U-Turn sampler"
        yield from (references.NUTS, ",", f"from seed {settings.seed},")
    yield (
        "and report posterior means with "
        f"{format_percent(findings.level)} equal-tailed credible intervals."
    )
    if findings.observed:
        yield "Intervals of observed shares come from the Bayesian bootstrap"
        yield from (references.RUBIN, ".")
    if not findings.fit.diagnostics.converged:
        yield "The sampler did not converge."


def _check(findings: Findings) -> Parts:
    """The paragraph is pasted without the report's cautions, so it must tell of a misfit itself."""
    if not isinstance(check := findings.check, InputError):
        outcome = "no significant misfit" if check.passed else "a significant misfit"
        if findings.two_stage and not check.passed and not of_kind(check.findings, kinds.WINS):
            outcome += " in the lower places, and none in the wins"
        yield (
            f"A posterior predictive check against {check.n_replicates:,} simulated studies found "
            f"{outcome}."
        )


def _tests(study: DataFindings, findings: Findings) -> Parts:
    if isinstance(findings.comparison, InputError):
        return
    test = findings.comparison.posthoc
    yield f"For comparison, we ran the {test.omnibus.test} test"
    if test.omnibus.test == "Friedman":
        yield references.DEMSAR
    elif test.omnibus.test == "Skillings-Mack":
        yield references.SKILLINGS_MACK
    yield f"and two-sided {tests_in_words(test)}"
    if test.correction == "holm":
        yield references.HOLM
    if test.control:
        yield from [",", f"of {set_apart(test.control)} against each other algorithm."]
    else:
        yield "."
    how, runs = summary_of_runs(findings.fit.settings.combine_runs), study.counts.max_runs > 1
    if test.unit == "family":
        of_runs = f" of the {how} of their runs" * runs
        yield f"In these tests, each family counts once, by the mean over its instances{of_runs}."
    elif runs and test.unit != "run":
        yield f"In these tests, each instance counts once, by the {how} of its runs."


def _margins(findings: Findings) -> Parts:
    if findings.margins is None or isinstance(findings.margins, InputError):
        return
    test = findings.margins.tests[0]
    if isinstance(test, CorrelatedTResult):
        yield "Folds share training data, so mean scores were compared by the correlated t-test"
        yield from (references.CORANI, ",")
        yield f"with a correlation of {test.correlation:.3g}."
    else:
        yield "Mean scores were compared by a paired Bayesian bootstrap"
        yield from (references.RUBIN, ",", "widened for small samples.")
    if test.rope:
        yield f"Differences up to {test.rope:g} counted as practically equivalent."


def _scales(study: DataFindings) -> Parts:
    if (own := study.results.normalisation) is not None:
        yield f"All analyses used normalised scores: {own.description}."
    elif study.normalised is not None and study.normalised.normalisation is not None:
        scale = study.normalised.normalisation.description
        yield f"To describe the scores on one scale, we used the {scale}." * (not study.logarithmic)
    elif not study.effort:
        yield "Scores were not normalised, so there are no reference values."


def _effort(study: DataFindings, *, in_part: bool = False) -> Parts:
    curves = study.effort
    if not isinstance(curves, anytime.Analysis):
        return
    about = curves.quality.attrs
    scale = f" They show the {about['normalisation']}." if about["normalisation"] else ""
    method = within_sentence(about["method"])
    yield f"Effort was measured in {curves.unit}. The quality curves give {method}{scale}"
    if curves.best is not None:
        yield (
            f"At each of {curves.best.data.sizes['effort']} efforts, the model was fitted anew to "
            f"the best scores so far{', on those instances alone' if in_part else ''}."
        )
    if curves.pvalues is not None:
        yield f"The p-value curves give {within_sentence(curves.pvalues.attrs['method'])}"
    if curves.time_to_target is not None:
        yield f"The target was {curves.time_to_target.target}."


def _stand_in(study: DataFindings, fit: Fit) -> Parts:
    if isinstance(study.effort, anytime.Analysis) and not state_of(fit).model.has_prior:
        yield (
            "The fits along effort used bayesrank's built-in model with its default priors, and "
            "not our own."
        )


def _software(fit: Fit) -> Parts:
    versions = fit.versions
    yield from (f"We used bayesrank {versions['bayesrank']}", references.BAYESRANK)
    if "pymc" not in versions:
        yield f"on Python {versions['python']}."
        return
    yield from (f"with PyMC {versions['pymc']}", references.PYMC, ",")
    others = (f"{name} {versions[key]}" for key, name in _PACKAGES.items() if key in versions)
    yield f"{joined(others)}, on Python {versions['python']}."
