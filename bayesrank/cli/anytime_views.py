"""The tables of `bayesrank anytime`. Only the curves that a table needs are computed."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank import anytime
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import mark
from bayesrank._core.options import Keywords
from bayesrank.anytime.analysis import notes_on, treatment_of
from bayesrank.anytime.best_curves import budget_range
from bayesrank.cli.flags import model_options, values_of
from bayesrank.cli.messages import with_flags
from bayesrank.cli.output import MACHINE_FORMATS, print_remark, print_table
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.posterior.frames import mark_model_free

Captioned = tuple[pd.DataFrame, str]
_OVERVIEW_ROWS = 10
_PAIR = ("effort", "algorithm", "opponent")


def show(results: Results, arguments: argparse.Namespace) -> None:
    """Print what `--show` names."""
    notes = notes_on(results, arguments.unit, arguments.efforts, model_options(arguments))
    view, format = arguments.show, arguments.format
    if arguments.best_for is None and (view == "choice" or arguments.factor != 1):
        raise InputError("The choice of an algorithm needs a budget. Give it in `best_for=`.")
    views, findings = _Views(results, arguments), []
    if view == "overview" and format in MACHINE_FORMATS:
        view = "best" if len(results.algorithms) > 1 else "quality"
        view = view if arguments.best_for is None else "choice"
    if view == "overview":
        for frame, caption in views.overview():
            print_table(frame, format, caption=caption)
            print()
        if len(results.algorithms) > 1:
            findings = views.fits.sentences()
    else:
        frame, caption = getattr(views, view.replace("-", "_"))()
        print_table(frame, format, caption=caption)
    print_remark("\n".join([*findings, *map(with_flags, notes)]), format)


@dataclass
class _Views:
    results: Results
    arguments: argparse.Namespace

    def overview(self) -> Iterator[Captioned]:
        """A few rows of each curve, with a column per algorithm."""
        arguments, names = self.arguments, list(self.results.algorithms)
        yield self._wide(self._quality, "quality", "quality")
        if arguments.target is not None:
            frame, caption = self._wide(self._success, "success_rate", "success")
            yield mark(frame, shares=names), caption
            yield self.time_to_target()
        if len(names) > 1:
            frame, caption = self._wide(self.fits.data, "prob_best", "best")
            yield mark(frame, probabilities=names, mcse=self._mcse), caption
        if arguments.rate_test:
            yield self.success_pvalues()
        if arguments.test or arguments.whole_curve:
            yield self.pvalues()
        if arguments.best_for is not None:
            yield self.choice()

    def best(self) -> Captioned:
        frame, caption = _long(self.fits.data, _PAIR[:2])
        sampled = ["prob_best", "q25", "median", "q75", "ci_low", "ci_high"]
        mark(frame, probabilities=sampled, estimates=["sd", "iqr"], mcse=self._mcse)
        mark(frame, probabilities=["prob_strongest"], estimates=["expected_rank"], mcse=0.01)
        return mark_model_free(mark(frame, counts=["n"])), caption

    def changes(self) -> Captioned:
        labels = self.fits.data.attrs
        return self.fits.leader_changes().assign(unit=labels["unit"]), (
            f"Changes of leader ({labels['direction']}): from the last effort at which one has a "
            "prob_strongest of at least 0.95 to the first at which another has."
        )

    def choice(self) -> Captioned:
        frame = self.fits.best_for(self.arguments.best_for, factor=self.arguments.factor)
        return frame, frame.attrs["caption"]

    def diagnostics(self) -> Captioned:
        frame, caption = _long(self.fits.data, _PAIR[:1])
        return mark(frame, estimates=["max_rhat"]), f"Diagnostics of each fit. {caption}"

    def quality(self) -> Captioned:
        return _long(self._quality, _PAIR[:2])

    def pvalues(self) -> Captioned:
        arguments = self.arguments
        curves = anytime.pvalue_curves(
            self.results,
            test=arguments.test,
            whole_curve=arguments.whole_curve,
            combine_runs=arguments.statistic,
            rng=arguments.rng,
            **treatment_of(model_options(arguments)),
            **self._along,
        )
        return _long(curves, _PAIR)

    def success(self) -> Captioned:
        frame, caption = _long(self._success, _PAIR[:2])
        return mark(frame, shares=["success_rate", "ci_low", "ci_high"]), caption

    def success_pvalues(self) -> Captioned:
        require_rivals(self.results)
        return _long(self._success, _PAIR)

    def time_to_target(self) -> Captioned:
        return self._times.table.assign(unit=self._times.unit), self._times.caption

    def distribution(self) -> Captioned:
        times = self._times
        frame = times.distribution.assign(unit=times.unit)
        return mark(frame, shares=["probability"]), (
            f"The probability of having reached {times.target} ({self.results.direction}), by "
            f"effort in {times.unit}: Kaplan and Meier's estimate."
        )

    @cached_property
    def fits(self) -> anytime.BestCurves:
        arguments, along = self.arguments, self._along
        if arguments.best_for is not None:
            # The budget gets a fit of its own, and so do the ends of its range.
            ends = budget_range(arguments.best_for, arguments.factor)
            grid = arguments.efforts or anytime.effort_grid(self.results, unit=arguments.unit)
            along["efforts"] = [*grid, *ends, arguments.best_for]
        return anytime.prob_best_curves(self.results, **along, **model_options(arguments))

    @cached_property
    def _quality(self) -> xr.Dataset:
        options = values_of(self.arguments, ["statistic", "families", "rng"])
        return anytime.quality_curves(self.results, **options, **self._along)

    @cached_property
    def _success(self) -> xr.Dataset:
        test = self.arguments.rate_test
        return anytime.success_curves(self.results, self._target, test=test, **self._along)

    @cached_property
    def _times(self) -> anytime.TimeToTarget:
        unit, seed = self.arguments.unit, self.arguments.rng
        return anytime.time_to_target(self.results, self._target, unit=unit, rng=seed)

    @property
    def _along(self) -> Keywords:
        return {"unit": self.arguments.unit, "efforts": self.arguments.efforts}

    @property
    def _target(self) -> float | str:
        target: float | str | None = self.arguments.target
        if target is None:
            raise InputError("That table needs the score to reach. Give it in `target=`.")
        return target

    @property
    def _mcse(self) -> float:
        return float(self.fits.data["mcse"].max())

    def _wide(self, curves: xr.Dataset, name: str, view: str) -> Captioned:
        efforts = curves["effort"].values
        n_rows = len(efforts) if self.arguments.efforts else _OVERVIEW_ROWS
        rows = np.unique(np.linspace(0, len(efforts) - 1, n_rows).round().astype(int))
        index = pd.Index(
            [effort_text(effort) for effort in efforts[rows]], name=curves.attrs["unit"]
        )
        frame = pd.DataFrame(curves[name].values[rows], index, list(self.results.algorithms))
        return frame, f"{curves.attrs['caption']} For bands and all efforts: --show {view}."


def _long(curves: xr.Dataset, dims: tuple[str, ...]) -> Captioned:
    """The variables over `dims`, a row per point, with the unit of effort."""
    names = [name for name, variable in curves.data_vars.items() if variable.dims == dims]
    frame = curves[names].to_dataframe(dim_order=dims).reset_index()
    if "opponent" in dims:
        frame = frame[frame["algorithm"] != frame["opponent"]]
    frame.insert(1, "unit", curves.attrs["unit"])
    return frame, curves.attrs["caption"]
