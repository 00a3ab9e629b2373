"""A PyMC model's own log-density, compiled once for any data of the same kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.pytensorf import rewrite_pregrad
from pytensor.compile.mode import Mode, get_mode
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.replace import clone_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor.basic import Alloc
from pytensor.tensor.shape import Shape, Shape_i

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.plan import NO_RANKINGS, Ties, lay_out
from bayesrank.models.kernels.rows import Rows
from bayesrank.sampling.native.linking import TotalLogp
from bayesrank.sampling.native.packing import pack, unpack
from bayesrank.sampling.observations import check_orderings, check_positions
from bayesrank.sampling.ops import OrderingLogp
from bayesrank.sampling.problem import Arrays, Problem

# PyTensor 2 infers shapes in an order that follows memory addresses. The graph would then differ
# from process to process, and miss the disk cache.
_MODE = get_mode("NUMBA").excluding("ShapeOpt").including("local_remove_all_assert")


@dataclass(frozen=True, kw_only=True)
class Target:
    """A compiled density with its data.

    `function(position, reals, ints)` returns a 1-tuple with one vector: the log-density, its
    gradient, and the recorded variables. Those alone need only `without_rankings`.
    """

    function: Any
    reals: Floats
    ints: NDArray[np.int32]
    without_rankings: tuple[Floats, NDArray[np.int32]]
    start: Floats

    def evaluate(self, position: Floats) -> Floats:
        """The vector that `function` returns."""
        return np.asarray(self.function(position, self.reals, self.ints)[0])


class Density:
    """The log-density of `model` on the unconstrained scale, with its gradient and records.

    Data and shapes stay open, so the compiled code is cached on disk once per kind of model.
    Observed `PlackettLuce` variables are summed by the kernel for merged rankings.
    """

    def __init__(self, model: pm.Model, problem: Problem) -> None:
        # The whitening spans the leading coordinates.
        values = sorted(model.value_vars, key=lambda value: value.name in problem.standardised)
        self._names = [value.name for value in values]
        terms, plans, sources, self._ties = _merge_rankings(model.logp(sum=False), values)
        recorded = [model[name] for name in problem.recorded]
        outputs = [pt.add(*terms), *model.replace_rvs_by_values(recorded)]
        self._guides = []
        for substitution in reversed(problem.substitutions(model)):
            outputs = _replace(outputs, substitution.values)
            outputs[0] += substitution.log_jacobian
            self._guides += [guide for guide in substitution.inputs if guide not in self._guides]
        self._shared = _shared_in(outputs)
        self._ranking_data = _shared_in(sources)
        self._rankings = _evaluator([*values, *self._ranking_data], sources)

        position, reals, ints = pt.dvector("position"), pt.dvector("reals"), pt.ivector("ints")
        data = [*self._shared, *self._guides, *plans]
        # Stabilise before taking the gradient, or it would divide by weights that underflow.
        logp, *records = rewrite_pregrad(outputs)
        parts = [logp, *pytensor.grad(logp, values), *records]
        [joined] = _replace(
            [pt.concatenate([part.ravel() for part in parts])],
            unpack(values, data, position, reals, ints),
        )
        with model:
            compiled = pm.pytensorf.compile(
                [position, reals, ints], joined, mode=_MODE, on_unused_input="ignore"
            )
        self._function = compiled.vm.jit_fn

    def bind(self, start: Arrays, data: Arrays) -> Target:
        """`start` gives each value variable's shape too. `data` replaces the model's, by name."""

        def current(variables: list[Any]) -> list[NDArray[Any]]:
            return [
                np.asarray(data[v.name], dtype=v.dtype) if v.name in data else v.get_value()
                for v in variables
            ]

        values = [np.asarray(start[name], dtype=np.float64) for name in self._names]
        rankings = iter(self._rankings(*values, *current(self._ranking_data)))
        plans = [part for ties in self._ties for part in _plan(ties, *islice(rankings, 8))]
        others = [*current(self._shared), *current(self._guides)]
        reals, ints = pack(values, [*others, *plans])
        return Target(
            function=self._function,
            reals=reals,
            ints=ints,
            without_rankings=pack(values, [*others, *NO_RANKINGS * len(self._ties)]),
            start=np.concatenate([value.ravel() for value in values]),
        )


def _merge_rankings(
    terms: list[Any], values: list[Any]
) -> tuple[list[Any], list[Any], list[Any], list[Ties]]:
    """Summed terms, the stand-ins for their plans, what those are made from, and the tie rules."""
    summed, plans, sources, ties = [], [], [], []
    for term in terms:
        if term.owner and isinstance(term.owner.op, Alloc) and term.ndim == 1:
            # PyMC broadcasts a term to the shape that it already has.
            inner = term.owner.inputs[0]
            term = inner if inner.type.broadcastable == (False,) else term
        if term.owner and isinstance(term.owner.op, OrderingLogp):
            log_weights, *data = term.owner.inputs
            if not _moves_with(data, values):
                plans += [pt.ivector(), pt.dvector()]
                sources += [log_weights.shape, *data]
                ties.append(term.owner.op.ties)
                term, _ = TotalLogp()(log_weights, *plans[-2:])
        summed.append(term.sum())
    return summed, plans, sources, ties


def _moves_with(data: list[Any], values: list[Any]) -> bool:
    """Whether `data` depend on more than the shapes of `values`."""
    shapes = [v for v in ancestors(data) if v.owner and isinstance(v.owner.op, Shape | Shape_i)]
    return bool(set(values) & set(ancestors(data, blockers=shapes)))


def _plan(ties: Ties, shape: Ints, *data: np.ndarray) -> tuple[NDArray[np.int32], Floats]:
    group, first_group, order, entrants, tied, depth, count = data
    check_orderings(order, entrants, shape[1])
    check_positions("group", np.concatenate([first_group, group]), 0, shape[0])
    rows = Rows(
        group=group,
        first_group=first_group,
        order=np.maximum(order, -1).astype(np.int32),
        tied=tied != 0,
        n_placed=depth,
        count=count,
    )
    return lay_out(rows, (shape[0], shape[1]), ties)


def _replace(outputs: Sequence[Any], replacements: Mapping[Any, Any]) -> list[Any]:
    return list(clone_replace(list(outputs), dict(replacements)))


def _shared_in(outputs: Sequence[Any]) -> list[Any]:
    return [variable for variable in ancestors(outputs) if isinstance(variable, SharedVariable)]


def _evaluator(variables: list[Any], outputs: list[Any]) -> Callable[..., list[Any]]:
    """Evaluates `outputs` in Python, which needs no compilation."""
    inputs = {variable: variable.type() for variable in variables}
    return pytensor.function(
        list(inputs.values()),
        _replace(outputs, inputs),
        mode=Mode("py", None),
        on_unused_input="ignore",
    )
