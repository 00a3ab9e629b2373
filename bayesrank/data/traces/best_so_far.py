"""Best-so-far scores along computational effort."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, unknown_name
from bayesrank.data.traces.steps import Steps, effort_kind

# Saved files hold these codes.
CUT_SHORT, AT_OPTIMUM, FINISHED = 0, 1, 2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Traces:
    """The best score so far of each record of `Results.data`, in its order.

    Attributes
    ----------
    steps : mapping
        The step functions along each unit of effort. The first unit is the default.
    ending : ndarray of shape (n_records,)
        0 for a run that was cut short, 1 if it reached the optimum, 2 if it finished by itself.
    assumption : str
        What was given or assumed about how long the runs went on.
    """

    steps: Mapping[str, Steps]
    ending: Ints
    assumption: str = ""

    @property
    def units(self) -> tuple[str, ...]:
        """The units of effort."""
        return tuple(self.steps)

    @property
    def rule(self) -> str:
        """What holds before, during and after a run, in words."""
        cut, at_optimum, finished = np.bincount(self.ending, minlength=3)
        total = f"of {len(self.ending):,}"
        sentences = [
            "A run counts with its best score so far, and ranks last before its first solution.",
            f"Runs that reached the optimum keep it ({at_optimum:,} {total})." * bool(at_optimum),
            f"Runs that finished keep their last score ({finished:,} {total})." * bool(finished),
            self.assumption * bool(cut),
            f"Past its end, {'a' if cut == len(self.ending) else 'any other'} run is unknown and "
            "counts as not run." * bool(cut),
        ]
        return " ".join(filter(None, sentences))

    def unit_named(self, unit: str | None) -> str:
        """The unit that `unit` means, in any letter case. None means the first."""
        if unit is None or unit in self.steps:
            return self.units[0] if unit is None else unit
        alike = [name for name in self.units if name.casefold() == str(unit).casefold()]
        if len(alike) != 1:
            raise unknown_name("unit of effort", unit, self.units)
        return alike[0]

    def of_records(self, keep: Bools) -> "Traces":
        """The traces of the marked records."""
        steps = {unit: steps.of_records(keep) for unit, steps in self.steps.items()}
        return replace(self, steps=steps, ending=self.ending[keep])

    def map_scores(self, function: Callable[[Floats, Ints], Floats]) -> "Traces":
        """Traces of `function(scores, records)`, where `records` are positions in `Results.data`.

        Within a record, a better score must not become a worse one. The direction may flip.
        """
        steps = {
            unit: replace(steps, score=np.asarray(function(steps.score, steps.record), dtype=float))
            for unit, steps in self.steps.items()
        }
        return replace(self, steps=steps)

    def to_dataset(self) -> xr.Dataset:
        """A dataset that netCDF can hold. Units are numbered, since their names are any text."""
        variables = {"ending": ("record", self.ending.astype(np.int8))}
        for number, steps in enumerate(self.steps.values()):
            for field in fields(Steps):
                dim = f"step_{number}" if field.name in {"effort", "score"} else "record"
                variables[f"{field.name}_{number}"] = (dim, getattr(steps, field.name))
        settings = {"format": 1, "units": self.units, "assumption": self.assumption}
        return xr.Dataset(variables, attrs={"traces": json.dumps(settings)})

    @classmethod
    def from_dataset(cls, dataset: xr.Dataset) -> "Traces":
        """The traces that `to_dataset` stored."""
        settings = json.loads(dataset.attrs["traces"])
        if settings["format"] != 1:
            raise InputError("These traces were saved by a newer bayesrank. Upgrade to read them.")
        steps = {
            unit: Steps(**{f.name: dataset[f"{f.name}_{number}"].values for f in fields(Steps)})
            for number, unit in enumerate(settings["units"])
        }
        return cls(steps=steps, ending=dataset["ending"].values, assumption=settings["assumption"])

    def __repr__(self) -> str:
        units = ", ".join(f"{unit} ({effort_kind(unit)})" for unit in self.units)
        return f"Traces of {len(self.ending):,} runs along {units}. {self.rule}"


def effort_text(effort: float) -> str:
    """An effort as people write it.

    >>> effort_text(100000.0), effort_text(0.0123456)
    ('100,000', '0.01235')
    """
    return f"{effort:,.0f}" if 1000 <= effort < 1e15 else f"{effort:.4g}"
