"""How likely is each algorithm to be the best, and how sure can we be?

Exports are lazy, so that importing bayesrank never waits for PyMC.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayesrank._version import __version__

if TYPE_CHECKING:
    from bayesrank import anytime, baselines, datasets, magnitude, plots, tables
    from bayesrank._core.errors import (
        BayesrankWarning,
        ConvergenceWarning,
        DataWarning,
        InputError,
        ModelWarning,
    )
    from bayesrank.comparison import compare
    from bayesrank.data.results import Results
    from bayesrank.inference import build_model, fit, refit
    from bayesrank.measures import fit_measures
    from bayesrank.posterior.estimate import Estimate
    from bayesrank.posterior.fit import Fit, load
    from bayesrank.readers import read
    from bayesrank.readers.several_measures import read_measures
    from bayesrank.reporting import report
    from bayesrank.sampling.distribution import PlackettLuce

_SUBPACKAGES = {"anytime", "baselines", "datasets", "magnitude", "plots", "tables"}
_HOMES = {
    "BayesrankWarning": "_core.errors",
    "ConvergenceWarning": "_core.errors",
    "DataWarning": "_core.errors",
    "Estimate": "posterior.estimate",
    "Fit": "posterior.fit",
    "InputError": "_core.errors",
    "ModelWarning": "_core.errors",
    "PlackettLuce": "sampling.distribution",
    "Results": "data.results",
    "build_model": "inference",
    "compare": "comparison",
    "fit": "inference",
    "fit_measures": "measures",
    "load": "posterior.fit",
    "read": "readers",
    "read_measures": "readers.several_measures",
    "refit": "inference",
    "report": "reporting",
}

__all__ = [
    "BayesrankWarning",
    "ConvergenceWarning",
    "DataWarning",
    "Estimate",
    "Fit",
    "InputError",
    "ModelWarning",
    "PlackettLuce",
    "Results",
    "__version__",
    "anytime",
    "baselines",
    "build_model",
    "compare",
    "datasets",
    "fit",
    "fit_measures",
    "load",
    "magnitude",
    "plots",
    "read",
    "read_measures",
    "refit",
    "report",
    "tables",
]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'bayesrank' has no attribute '{name}'")


def __dir__() -> list[str]:
    return list(__all__)
