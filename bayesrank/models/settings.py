"""The settings of a fit."""

from dataclasses import dataclass
from typing import Literal

from bayesrank.data.rankings.from_scores import CombineRuns


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The checked options of a fit. `bayesrank.fit` describes them.

    `prior` holds a concentration per algorithm, or "learned", and `shares` a share per stratum,
    or None for equal ones. `seed` repeats the draws when it is passed as `rng`.
    """

    prior: tuple[float, ...] | Literal["learned"]
    depth: int | None = None
    combine_runs: CombineRuns = "weight"
    missing: Literal["skip", "worst"] = "skip"
    tolerance: float = 0.0
    by: tuple[str, ...] = ()
    independent: bool = False
    shares: tuple[float, ...] | None = None
    covariates: tuple[str, ...] = ()
    chains: int = 4
    draws: int = 1000
    seed: int = 0
