"""The likelihoods of a ranking given log-weights, with their exact queries."""

from bayesrank.models.families.plackett_luce import Family
from bayesrank.models.families.two_stage import TwoStage

FAMILIES: dict[str, type[Family]] = {family.name: family for family in (Family, TwoStage)}

__all__ = ["FAMILIES", "Family", "TwoStage"]
