"""The calculator for two success rates."""

from collections.abc import Mapping
from typing import Any

import flask
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_pvalue
from bayesrank._core.validation import check_choice
from bayesrank.baselines.arrays.rate_tables import compare_rates
from bayesrank.reporting.exhibits import frame_table
from bayesrank.reporting.prose import spoken

pages = flask.Blueprint("rates", __name__)

CLAIMS = {
    "greater": "the first rate is higher",
    "less": "the second rate is higher",
    "two-sided": "the rates differ",
}
ALPHAS = ("0.05", "0.01", "0.1")
_MOST_RUNS = 1_000_000


@pages.get("/rates")
def calculator() -> ResponseReturnValue:
    """The form, with its answer once it is filled in."""
    form = {"claims": CLAIMS, "alphas": ALPHAS, "most_runs": _MOST_RUNS}
    try:
        answer = _answer(flask.request.args) if flask.request.args else None
    except InputError as error:
        return flask.render_template("rates.html", answer=None, error=str(error), **form), 422
    return flask.render_template("rates.html", answer=answer, **form)


def _answer(form: Mapping[str, str]) -> dict[str, object]:
    alternative: Any = form.get("alternative", "greater")
    alpha = form.get("alpha", ALPHAS[0])
    check_choice("alternative", alternative, CLAIMS)
    check_choice("alpha", alpha, ALPHAS)
    counts = (*_rate(form, "first"), *_rate(form, "second"))
    table = compare_rates(*counts, alternative=alternative, alpha=float(alpha))
    # The first test keeps to its significance level, and is the most powerful that does.
    test, claim = table.iloc[0], CLAIMS[alternative]
    sides = "Two-sided" if alternative == "two-sided" else "One-sided"
    caption = f"{sides} tests that {claim}, at alpha = {alpha}. More successes are better."
    headline = f"The counts {'show' if test['significant'] else 'do not show'} that {claim}"
    sentence = (
        f"The p-value of {test.name}'s test is {spoken(format_pvalue(test['pvalue']))}, which "
        f"is {'' if test['significant'] else 'not '}significant at alpha = {alpha}."
    )
    lead = counts[0] * counts[3] - counts[2] * counts[1]
    seen = "greater" if lead > 0 else "less"
    if alternative == "two-sided" and test["significant"]:
        headline = f"The counts show that {CLAIMS[seen]}"
    elif lead and alternative not in (seen, "two-sided"):
        # A direction that the counts themselves suggest needs the two-sided test.
        key = str(test.name).lower()
        both = compare_rates(*counts, tests=[key], alternative="two-sided", alpha=float(alpha))
        clear, pvalue = both["significant"].iloc[0], spoken(format_pvalue(both["pvalue"].iloc[0]))
        which = "first" if lead > 0 else "second"
        if clear:
            headline = f"The {which} rate is clearly higher, against the claim that you tested"
        sentence = (
            f"For the claim that {claim}, t{sentence[1:]} The {which} algorithm succeeded more "
            f"often, {'and' if clear else 'but'} the two-sided p-value, {pvalue}, is "
            f"{'' if clear else 'not '}significant."
        )
    return {
        "headline": headline,
        "sentence": sentence,
        "table": Markup(frame_table("rates", table, caption).render(format="html")),
        "notes": table.attrs["notes"],
    }


def _rate(form: Mapping[str, str], which: str) -> tuple[int, int]:
    try:
        successes, runs = (int(form.get(f"{which}_{count}", "")) for count in ("successes", "runs"))
    except ValueError:
        raise InputError(
            f"Give the {which} algorithm's successes and runs as whole numbers."
        ) from None
    if not 1 <= runs <= _MOST_RUNS:
        raise InputError(f"The {which} algorithm has {runs:,} runs. Give 1 to {_MOST_RUNS:,}.")
    if not 0 <= successes <= runs:
        raise InputError(
            f"The {which} algorithm has {successes:,} successes in {runs:,} runs. "
            f"Give 0 to {runs:,}."
        )
    return successes, runs
