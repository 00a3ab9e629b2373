"""The classical and the Bayesian answer, side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame, format_pvalue
from bayesrank._core.notes import Note, advised
from bayesrank.baselines.arrays.corrections import Correction
from bayesrank.baselines.pairs.post_hoc import PostHocResult, posthoc
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.posterior.frames import pair_probabilities, share_error

# Kinds of note.
AGREEMENT, FIT_WARNING = "agreement", "warning of the fit"
_DECIDED = ["better", "worse"]
_LEGEND = (
    "'opposite': they decide opposite ways; 'test only' and 'posterior only': just one decides; "
    "'order': mean ranks and weights put the two in different orders."
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison:
    """What the rank tests say, beside what the posterior says.

    Attributes
    ----------
    algorithms : pandas.DataFrame
        Best mean rank first: `mean_rank`, `corrected_pvalue` against `reference`, `prob_best`,
        `prob_strongest`, `win_share`, and `disagreement`. That is the one of its pair with
        `reference`, or else "order" if the two methods put it in different places.
    pairs : pandas.DataFrame
        Indexed by `algorithm` and `opponent`: `mean_rank_gap` (positive where the first leads),
        `pvalue`, `corrected_pvalue` and `verdict`; `prob_beats`, `prob_stronger` and
        `posterior_verdict`; and `disagreement`. That is "opposite" where the two decide opposite
        ways, "test only" or "posterior only" where just one decides, "order" where mean ranks and
        weights order the pair differently, and otherwise empty.
    reference : str
        The control, or else the algorithm with the best mean rank.
    threshold : float
        The `prob_stronger` at which the posterior decides: 1 - alpha / 2, as the tests have two
        sides.
    posthoc : PostHocResult
        The classical analysis, with its omnibus test and groups.
    caption : str
    notes : tuple of str
    """

    algorithms: pd.DataFrame
    pairs: pd.DataFrame
    reference: str
    threshold: float
    posthoc: PostHocResult
    caption: str
    notes: tuple[str, ...]

    @property
    def disagreements(self) -> pd.DataFrame:
        """The rows of `pairs` on which the two methods differ."""
        return self.pairs[self.pairs["disagreement"] != ""]

    def __repr__(self) -> str:
        tables = (format_frame(table).to_string() for table in (self.algorithms, self.pairs))
        return "\n\n".join([self.caption, *tables, *self.notes])

    def _repr_html_(self) -> str:
        from html import escape

        from bayesrank.tables import render

        tables = (render(table, format="html") for table in (self.algorithms, self.pairs))
        first, *rest = (f"<p>{escape(text)}</p>" for text in (self.caption, *self.notes))
        return "\n".join([first, *tables, *rest])


def compare(
    fit: Fit,
    *,
    test: str | None = None,
    correction: Correction | None = None,
    control: str | None = None,
    alpha: float = 0.05,
) -> Comparison:
    """Run the classical rank tests on the data of a fit, and mark where the answers differ.

    The tests treat repeated runs, gaps, ties and families as the fit does. They cannot weigh
    instances, so a fit with `instance_weights=` is refused.

    Parameters
    ----------
    fit : Fit
    test, correction, control, alpha
        As in `bayesrank.baselines.posthoc`: by default, Wilcoxon's test with Holm's correction.

    Returns
    -------
    Comparison
    """
    if not isinstance(fit, Fit):
        raise InputError(f"This compares a fit, not a {type(fit).__name__}. Call `fit` first.")
    if not state_of(fit).covered.any():
        raise InputError(
            "This fit answers for instances that were not observed, so there are no scores to "
            "test. Compare the whole fit, or an observed stratum."
        )
    settings = fit.settings
    classical = posthoc(
        fit.results,
        test=test,
        correction=correction,
        control=control,
        alpha=alpha,
        combine_runs=None if settings.combine_runs == "weight" else settings.combine_runs,
        missing=settings.missing,
        tolerance=settings.tolerance,
        families=settings.families,
        instance_weights=settings.instance_weights,
    )
    threshold, reference = 1 - alpha / 2, classical.control or classical.mean_ranks.index[0]
    pairs = _pairs(fit, classical, threshold)
    algorithms = _algorithms(fit, classical, pairs, reference)
    caption = (
        f"{classical.omnibus.test} test: p-value {format_pvalue(classical.omnibus.pvalue)}. "
        f"{classical.title}. The posterior decides a pair where one weight is the larger with "
        f"probability {threshold:g}. {classical.description}"
    )
    pairs = pairs.drop(columns="reordered")
    pairs.attrs["caption"] = caption
    algorithms.attrs["caption"] = f"{caption} An algorithm's p-value is against '{reference}'."
    return Comparison(
        algorithms=algorithms,
        pairs=pairs,
        reference=reference,
        threshold=threshold,
        posthoc=classical,
        caption=algorithms.attrs["caption"],
        notes=(*_notes(fit, pairs), *classical.notes),
    )


def _pairs(fit: Fit, classical: PostHocResult, threshold: float) -> pd.DataFrame:
    tests = classical.pairs
    posterior = pair_probabilities(state_of(fit), fit.diagnostics)
    posterior = posterior.reindex(tests.index).rename_axis(tests.index.names)
    first, second = (classical.mean_ranks.reindex(tests.index.get_level_values(e)) for e in (0, 1))
    gap, stronger = second.to_numpy() - first.to_numpy(), posterior["prob_stronger"].to_numpy()
    believed = np.select([stronger >= threshold, 1 - stronger >= threshold], _DECIDED, "undecided")
    verdict = tests["verdict"].to_numpy(dtype=str)
    test_decides, posterior_decides = np.isin(verdict, _DECIDED), np.isin(believed, _DECIDED)
    # Equal weights come out in either order by Monte Carlo error alone.
    reordered = np.sign(gap) * (0.5 - stronger) > 3 * share_error(stronger, fit.diagnostics)
    kinds = {
        "opposite": test_decides & posterior_decides & (verdict != believed),
        "test only": test_decides & ~posterior_decides,
        "posterior only": posterior_decides & (verdict == "undecided"),
        "order": reordered,
    }
    table = pd.DataFrame(
        {
            "mean_rank_gap": gap,
            **{name: tests[name] for name in ("pvalue", "corrected_pvalue", "verdict")},
            **{name: posterior[name] for name in ("prob_beats", "prob_stronger")},
            "posterior_verdict": believed,
            "disagreement": np.select(list(kinds.values()), list(kinds), ""),
            "reordered": reordered,
        }
    )
    table.attrs = dict(posterior.attrs)
    return table


def _algorithms(
    fit: Fit, classical: PostHocResult, pairs: pd.DataFrame, reference: str
) -> pd.DataFrame:
    names = classical.mean_ranks.index
    table = fit.summary().loc[names, ["prob_best", "prob_strongest", "win_share"]]
    against = pairs.xs(reference, level="algorithm").reindex(names)
    moved = names.isin([name for pair in pairs.index[pairs["reordered"]] for name in pair])
    table.insert(0, "mean_rank", classical.mean_ranks)
    table.insert(1, "corrected_pvalue", against["corrected_pvalue"])
    own = against["disagreement"].fillna("")
    table["disagreement"] = own.mask((own == "") & moved, "order")
    return table


def _notes(fit: Fit, pairs: pd.DataFrame) -> list[str]:
    n_differing, settings = int((pairs["disagreement"] != "").sum()), fit.settings
    differ = f"The two methods differ on {n_differing:,} of {len(pairs):,} pairs. {_LEGEND}"
    agreement = differ if n_differing else "The two methods agree on every pair."
    notes: list[str] = [Note(agreement, AGREEMENT)]
    if (pairs["disagreement"] == "posterior only").any():
        notes.append(
            advised(
                "The posterior rests on its model and is not corrected for the number of pairs, so "
                "it can decide before the tests.",
                "Check the model before relying on those pairs.",
            )
        )
    if settings.depth is not None:
        notes.append(f"The model sees places up to {settings.depth}, and the tests see all.")
    if state_of(fit).model.varies:
        notes.append("The tests take all instances together, without strata or covariates.")
    return [*notes, *(Note(str(warning), FIT_WARNING) for warning in fit.warnings)]
