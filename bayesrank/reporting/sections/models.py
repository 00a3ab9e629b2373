"""The model against the observed wins, and the Plackett-Luce model beside the two-stage one."""

from collections.abc import Iterator

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    counted,
    format_frame,
    format_percent,
    format_probability,
    joined,
    marked_like,
    set_apart,
)
from bayesrank._core.notes import Note, advised
from bayesrank.anytime.best_curves import SURE
from bayesrank.posterior.checks.counts import SMALLEST_GAP
from bayesrank.reporting import references
from bayesrank.reporting.document import Block, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_PAIRED, frame_table, leading
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken

_MOST_NAMED = 3
_ANSWER = ["prob_best", "ci_low", "ci_high", "prob_strongest"]
_PLAIN = [f"plackett_luce_{name}" for name in _ANSWER]


def disagreeing(findings: Findings) -> list[str]:
    """The contenders, by the model or by the wins, of which the two say different things."""
    if isinstance(findings.check, InputError) or findings.all_tie:
        return []
    possible, contenders, most = _possible(findings), findings.contenders, findings.most_wins
    candidates = dict.fromkeys(
        [findings.control or findings.leader, findings.leader, *possible, *contenders]
    )
    named = [name for name in candidates if _misses(findings, name)]
    if most in possible and most not in (*contenders, *named):
        named.insert(0, most)
    return named[:_MOST_NAMED]


def _possible(findings: Findings) -> list[str]:
    """Those that may win most often. Shares against different opponents do not tell."""
    chance = findings.summary["prob_most_wins"].sort_values(ascending=False)
    return list(chance.index[chance > 1 - SURE]) if findings.wins_estimate_best else []


def disagreement(findings: Findings) -> Note | None:
    """The same in words."""
    if not (named := disagreeing(findings)):
        return None
    clauses = (
        f"{findings.wins_of(name)}, where the model expects {_expected(findings, name)}"
        for name in named
    )
    finding = f"The observed wins disagree with the model: {'; '.join(clauses)}."
    for name in named:
        if name in _possible(findings) and name not in findings.contenders:
            finding += (
                f" The model leaves {set_apart(name)} out of the contenders, yet by the wins alone "
                "it is the most frequent winner with a probability of "
                f"{findings.said.loc[name, 'prob_most_wins']}."
            )
    possible = _possible(findings)
    unlikely = [name for name in findings.contenders if name not in (*possible, *named)]
    if unlikely and set(possible) & set(named) - set(findings.contenders):
        shares = (
            f"{set_apart(x)} (win share {findings.said.loc[x, 'win_share']})" for x in unlikely
        )
        finding += f" The wins give little support to {joined(shares, _MOST_NAMED)}."
    remedy = "Quote the win shares beside the model's answer."
    if not findings.two_stage and findings.has_later_places:
        remedy = 'For an answer that follows the wins, fit with `model="two-stage"`.'
    return advised(finding, remedy)


def _misses(findings: Findings, name: str) -> bool:
    """Whether the share that the model expects lies outside the interval of the observed one."""
    row, expected = findings.summary.loc[name], findings.expected_wins[name]
    outside = expected < row["win_low"] or expected > row["win_high"]
    return bool(outside and abs(expected - row["win_share"]) >= SMALLEST_GAP)


def _expected(findings: Findings, name: str) -> str:
    if findings.wins_estimate_best:
        return str(findings.said.loc[name, "prob_best"])
    return spoken(format_probability(findings.expected_wins[name]))


def beside(findings: Findings) -> Iterator[Block]:
    """The other model's answer in a sentence, and both in one table."""
    if (plain := findings.beside) is None:
        return
    table, name = _both(findings, plain), findings.control or findings.leader
    sentences = [
        "These answers are from a two-stage model, in which the first place has its own weights.",
        f"The plain Plackett-Luce model gives {set_apart(name)} a probability of ranking first of "
        f"{plain.best_of(name)}",
    ]
    if plain.leader != findings.leader and not findings.all_tie:
        sentences[-1] += (
            f" and puts {set_apart(plain.leader)} first, at {plain.said['prob_best'].iloc[0]}"
        )
    yield paragraph(*sentences, ".", table, "sets both beside the observed wins.")
    yield table


def _both(findings: Findings, plain: Findings) -> ReportTable:
    # An algorithm that either model or the wins put first is never cut.
    first = [findings.leader, plain.leader, findings.most_wins, findings.control]
    kept, cut = leading(filter(None, dict.fromkeys([*first, *findings.summary.index])), MOST_PAIRED)
    own, observed = findings.summary, ["win_share", "win_low", "win_high"]
    other = plain.summary[_ANSWER].set_axis(_PLAIN, axis=1)
    frame = pd.concat([own[_ANSWER], other, own[observed]], axis=1)[own.index.isin(kept)]
    marked_like(frame, own, {name: name for name in [*_ANSWER, *observed]})
    marked_like(frame, plain.summary, dict(zip(_PLAIN, _ANSWER, strict=True)))
    caption = (
        "The two-stage model, the plain Plackett-Luce model and the observed wins, "
        f"{findings.scope} P(best) is the probability of ranking first on a new "
        f"{findings.fit.unit}, and P(strongest) that of having the largest P(best). Brackets hold "
        f"{format_percent(findings.level)} credible intervals; that of the win share uses "
        f"neither model.{cut}"
    )
    return frame_table(
        "models",
        frame,
        caption,
        headings=dict(zip(_PLAIN[::3], ["P(best)", "P(strongest)"], strict=True)),
        intervals=[_ANSWER[:3], _PLAIN[:3], observed],
        spans=dict.fromkeys(_ANSWER[::3], "Two-stage")
        | dict.fromkeys(_PLAIN[::3], "Plackett-Luce"),
        highlight=findings.control,
    )


def blocks(findings: Findings) -> Iterator[Block]:
    """Why the first place has weights of its own, and for whom that matters."""
    if not findings.two_stage:
        return
    yield paragraph(
        "The Plackett-Luce model",
        references.CALVO,
        "takes every place in a ranking as evidence about the first. That is efficient where it "
        "holds, but it underrates an algorithm that often wins and otherwise does poorly, "
        "overrates a steady runner-up, and then gives intervals that are too narrow. The "
        "two-stage model gives the first place weights of its own, which the lower places inform "
        "only as far as they agree with the wins. It has the Plackett-Luce model as a special "
        "case and follows the observed wins as data accumulate, so its answer is the one quoted.",
        once="models",
    )
    if findings.all_tie:
        return
    table = findings.fit.specialists(level=findings.level)
    yield paragraph(_specialists(table, findings.said["prob_best"]), _plain_model(findings))
    caption = (
        "Each algorithm's P(best), against what it would be if the first place went as the lower "
        f"ones do. The excess is their difference, {findings.scope}"
    )
    headings = {"later_weight": "From lower places", "prob_excess": "P(excess above 0)"}
    yield frame_table(
        "specialists",
        table,
        caption,
        level=findings.level,
        headings=headings,
        fold="Wins against lower places",
    )


def _specialists(table: pd.DataFrame, prob_best: pd.Series) -> str:
    said, sentences = format_frame(table).map(spoken), []
    for how, rows in [("more", said), ("less", said[::-1])]:
        if len(found := rows[rows["wins"] == how]):
            verb, own = ("wins", "its") if len(found) == 1 else ("win", "their")
            most = found.iloc[0]
            whose = "its" if len(found) == 1 else f"{set_apart(found.index[0])}'s"
            sentences.append(
                f"{joined(found.index, _MOST_NAMED)} {verb} {how} often than {own} lower places "
                f"suggest: those alone would put {whose} P(best) at {most['later_weight']}, not "
                f"{prob_best[most.name]}."
            )
    return " ".join(sentences) or (
        "No algorithm clearly wins more or less often than its lower places suggest."
    )


def _plain_model(findings: Findings) -> str:
    if (plain := findings.beside) is None or not findings.wins_estimate_best:
        return ""
    names = findings.summary.index
    n_plain, n_own = (sum(_misses(each, name) for name in names) for each in (plain, findings))
    if not n_plain and not n_own:
        return "Both models agree with the observed share of wins of every algorithm."
    return (
        f"Under the plain model, P(best) misses the interval of the observed win share for "
        f"{n_plain or 'none'} of the {counted(len(names), 'algorithm')}, and under the two-stage "
        f"model for {n_own or 'none'} (gaps below {SMALLEST_GAP:g} aside)."
    )
