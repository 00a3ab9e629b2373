"""The options of a fit, each declared once, as a field of `Settings`.

`fit`, the commands, the page and the saved file all read these declarations. To add an option, add
a field here, and its line to the signatures of `fit` and `build_model`. Fits that were saved
without it take its default. Nothing here may import pandas, or `--help` would wait for it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal

from bayesrank._core.options import NAMES, NUMBER, TEXT, WHOLE_NUMBER, Option, by_name, numbers_or
from bayesrank._core.validation import check_count, check_nonnegative, fix_seed

FEWEST_DRAWS = 10


def check_names(option: str, names: object) -> tuple[str, ...]:
    """None, one name or several, as a tuple."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(map(str, names))
    return () if names is None else (str(names),)


def _check_names_or_all(option: str, names: object) -> tuple[str, ...]:
    return ("all",) * names if isinstance(names, bool) else check_names(option, names)


def _check_depth(option: str, depth: object) -> int | None:
    return None if depth is None else check_count(option, depth)


def _declare(default: object, label: str, help: str, syntax: Any = TEXT, **more: Any) -> Any:
    """A field with its `Option`. `kept` is the field's default, where it is not the option's.

    The `section` is "model" for what the page shows at once, "tuning" for the rest of the model,
    and "sampling" for what `build_model` does not take.
    """
    kept, keyword = more.pop("kept", default), more.pop("keyword", "")
    option = Option(keyword, label, help, syntax, default=default, **{"section": "tuning", **more})
    return field(default=kept, metadata={"option": option})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The checked options of a fit. `bayesrank.fit` describes them.

    `prior` holds a concentration per algorithm, "learned", or None for a model without a
    Dirichlet prior. `shares` holds a share per stratum, or None for equal ones.
    `seed` repeats the draws when it is passed as `rng`, and is None for draws made elsewhere.
    `model` is "own" for a user's PyMC model.
    """

    model: Literal["plackett-luce", "two-stage", "own"] = _declare(
        "plackett-luce",
        "Model",
        "two-stage gives the first place weights of its own, and is the one to quote",
        section="model",
        choices={"plackett-luce": "Plackett-Luce", "two-stage": "Two-stage"},
    )
    prior: tuple[float, ...] | Literal["learned"] | None = _declare(
        1.0,
        "Prior",
        "Dirichlet concentration: a number, one per algorithm (2,1,1 or A=2,B=1,C=1), or learned",
        numbers_or("learned"),
        kept=MISSING,
    )
    depth: int | None = _declare(
        None,
        "Places that count",
        "count only this many leading places; 1 is wins alone",
        WHOLE_NUMBER,
        check=_check_depth,
    )
    combine_runs: Literal["weight", "mean", "median", "pool"] = _declare(
        "weight",
        "Repeated runs",
        "how the runs of one instance count",
        section="model",
        choices={
            "weight": "Each instance counts once",
            "mean": "Take the mean",
            "median": "Take the median",
            "pool": "Each run counts as an instance",
        },
    )
    missing: Literal["skip", "worst"] = _declare(
        "skip",
        "Missing scores",
        "whether a missing score is left out or counts as a failure",
        section="model",
        choices={"skip": "Were not run", "worst": "Are failures"},
    )
    tolerance: float = _declare(
        0.0, "Tie tolerance", "scores this close tie", NUMBER, check=check_nonnegative
    )
    ties: Literal["share", "unknown"] = _declare(
        "share",
        "Tied algorithms",
        "whether tied algorithms share their places, or are in an order that is unknown",
        section="model",
        choices={"share": "Share their places", "unknown": "Are in an unknown order"},
    )
    by: tuple[str, ...] = _declare(
        None,
        "Strata",
        "descriptors whose values form strata, separated by commas",
        NAMES,
        section="model",
        check=check_names,
        refers_to="descriptors",
        kept=(),
    )
    independent: bool = _declare(
        False,
        "Strata are fitted",
        "fit each stratum alone, in place of the hierarchical model",
        choices={False: "Together", True: "Each alone"},
    )
    shares: tuple[float, ...] | None = _declare(
        "equal",
        "Shares of the strata",
        "how strata count overall: equal, observed, or VALUE=SHARE,...",
        numbers_or("equal", "observed"),
        kept=None,
    )
    covariates: tuple[str, ...] = _declare(
        None,
        "Covariates",
        "numeric descriptors, such as log(size)",
        NAMES,
        check=check_names,
        refers_to="terms",
        kept=(),
    )
    families: tuple[str, ...] = _declare(
        None,
        "Families",
        "descriptors of instances that resemble each other; each family then counts once",
        NAMES,
        check=check_names,
        refers_to="descriptors",
        kept=(),
    )
    instance_weights: str | Mapping[str, float] | None = _declare(
        None, "Instance weights", "a descriptor that says how much each instance matters"
    )
    factors: tuple[str, ...] = _declare(
        None,
        "Factors",
        "the components of the algorithms whose effects to estimate, or all",
        NAMES,
        check=_check_names_or_all,
        kept=(),
    )
    interactions: tuple[str, ...] = _declare(
        None,
        "Interactions",
        "pairs of factors, such as mutation:F, or all",
        NAMES,
        check=_check_names_or_all,
        kept=(),
    )
    chains: int = _declare(
        4, "Chains", "the number of chains", WHOLE_NUMBER, section="sampling", check=check_count
    )
    draws: int = _declare(
        1000,
        "Draws per chain",
        "the number of draws in each chain",
        WHOLE_NUMBER,
        section="sampling",
        check=partial(check_count, minimum=FEWEST_DRAWS),
    )
    seed: int | None = _declare(
        None,
        "Seed",
        "the same seed gives the same draws",
        WHOLE_NUMBER,
        section="sampling",
        check=lambda _, rng: fix_seed(rng),
        keyword="rng",
        kept=0,
    )

    @property
    def fixed_seed(self) -> int:
        """The seed of whatever is simulated from the draws, whether theirs is known or not."""
        return self.seed or 0


#: Each field of `Settings` with its option, whose name is the keyword of `fit`.
OPTION_OF_SETTING: dict[str, Option] = {
    own.name: replace(option := own.metadata["option"], name=option.name or own.name)
    for own in fields(Settings)
}
FIT_OPTIONS = by_name(OPTION_OF_SETTING.values())
#: The commands and the page have a fixed seed, so that they give the same answer twice.
SEEDED_OPTIONS = FIT_OPTIONS | {"rng": replace(FIT_OPTIONS["rng"], default=1)}
#: What counts as evidence, and how much. Analyses without a model take these too.
UNIT_OPTIONS = ("combine_runs", "missing", "families", "instance_weights")
BOTH_MODELS = "both"
#: A report fits both models unless it is told which.
REPORTED_OPTIONS = SEEDED_OPTIONS | {
    "model": replace(
        FIT_OPTIONS["model"],
        help="both leads with the two-stage answer, and shows the Plackett-Luce one beside it",
        default=BOTH_MODELS,
        choices={BOTH_MODELS: "Both", **FIT_OPTIONS["model"].choices},
    )
}
