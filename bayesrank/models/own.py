"""The evidence behind the draws of a user's own model, and the log-weights among those draws."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Floats, Ints, normalised
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import value_text
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.results import Results
from bayesrank.models.description import assembled
from bayesrank.models.evidence import Evidence
from bayesrank.models.families.two_stage import TwoStage
from bayesrank.models.observation import NOT_OBSERVED, Observation, digest_of, observations_in
from bayesrank.models.options import checked_evidence
from bayesrank.models.settings import FIT_OPTIONS
from bayesrank.models.terms import OwnTerm, StrataTerm
from bayesrank.models.terms.own import ROW
from bayesrank.models.terms.strata import STRATUM
from bayesrank.models.terms.term import Columns, Term

USE_FROM_RESULTS = (
    "Observe the study with `PlackettLuce.from_results`, which records the weights that it is given"
)


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnWeights:
    """Where the draws of a model have each stage's log-weights, and who follows which row.

    `positions` picks the rows and the algorithms of the evidence from those `variables`.
    """

    evidence: Evidence
    variables: tuple[str, ...]
    positions: dict[str, Ints]
    is_recorded: bool

    def strengths(self, posterior: xr.Dataset) -> dict[str, Floats]:
        """The draws of the description's variables: (chain, draw, row, algorithm)."""
        found = {}
        for part, name in zip(self.evidence.model.parts, self.variables, strict=True):
            values = (
                posterior[name].isel(self.positions).transpose("chain", "draw", *self.positions)
            )
            if not np.isfinite(values).all():
                raise InputError(f"Some draws of '{name}' are NaN or infinite. Mend the model.")
            shape = (*values.shape[:2], -1, values.shape[-1])
            found[part.variable.name] = normalised(values.values.astype(float).reshape(shape))
        return found


def locate(
    results: Results,
    options: Mapping[str, object],
    draws: xr.Dataset,
    data: Mapping[str, np.ndarray],
) -> OwnWeights:
    """Find the log-weights among `draws`, of which one will do. `data` are the model's."""
    options = {name: x for name, x in options.items() if not _is_default(name, x)}
    for name in options.keys() & {*NOT_OBSERVED, "model"}:
        raise InputError(f"`{name}=` shapes our models, and not yours. Leave it out.")
    if observations := observations_in(data):
        observation, evidence = _matching(observations, results, options)
        names = tuple(map(observation.variable, evidence.model.family.stages))
        rows = np.array(observation.rows)
        if set(names) <= set(draws):
            positions = {
                observation.row_dim: _positions(draws, observation.row_dim, range(rows.max() + 1))
            }
            return _found(evidence, draws, names, positions, rows, is_recorded=True)
        if rows.any() or len(names) > 1:
            raise InputError(
                f"The draws lack {listing(names)}, the weights that the orderings followed. Keep "
                "them when you sample, or add them with `pm.compute_deterministics`."
            )
        return _by_name(evidence, draws)
    family = {"model": TwoStage.name} if set(TwoStage.stages) <= set(draws) else {}
    return _by_name(checked_evidence(results, {**options, **family}), draws)


def refuse_hidden_variation(found: OwnWeights, draws: xr.Dataset) -> None:
    """Where the graph is unknown, any table of numbers per algorithm may make the weights vary."""
    if found.is_recorded or found.evidence.model.need(OwnTerm).n_rows > 1:
        return
    n_algorithms = draws.sizes["algorithm"]
    for name, variable in draws.items():
        sizes = [n for dim, n in variable.sizes.items() if dim not in ("chain", "draw") and n > 1]
        if len(sizes) > 1 and n_algorithms in sizes:
            raise InputError(
                f"'{name}' has several values per algorithm, so the weights may differ between "
                f"instances, which `log_weights` does not show. {USE_FROM_RESULTS}, or give "
                "`log_weights` an `instance` or `stratum` dimension. If all instances do follow "
                f"`log_weights`, drop '{name}' from the posterior."
            )


def stratum_labels(evidence: Evidence, given: list[object]) -> list[str]:
    """A user's labels of strata as ours, where they are the values of a single descriptor."""
    strata = stratify(evidence.results, evidence.settings.by)
    ours = {value_text(x): label for label, x in strata.values.iloc[:, 0].items()}
    ours = ours if strata.values.shape[1] == 1 else {}
    return [str(ours.get(value_text(label), label)) for label in given]


def _is_default(name: str, value: object) -> bool:
    default = FIT_OPTIONS[name].default if name in FIT_OPTIONS else NotImplemented
    return isinstance(value, str | int | float | None) and value == default


def _matching(
    observations: list[Observation], results: Results, options: Mapping[str, object]
) -> tuple[Observation, Evidence]:
    """The observation of these results. A model may have observed several studies."""
    refusal = InputError(
        "The model observed other rankings than these results and options give. Pass the results "
        "that it was built from, and leave out the options: it has recorded them."
    )
    for observation in observations:
        try:
            evidence = checked_evidence(results, {**observation.options, **options})
        except InputError as error:
            refusal = error if len(observations) == 1 else refusal
            continue
        if digest_of(evidence) == observation.digest:
            return observation, evidence
    raise refusal


def _by_name(evidence: Evidence, draws: xr.Dataset) -> OwnWeights:
    """Without a record, `log_weights` and its dimensions must tell."""
    names, results, model = evidence.model.family.stages, evidence.results, evidence.model
    if "log_weights" not in draws:
        raise InputError(
            f"The model has no variable `log_weights`, only {listing(draws)}. Add "
            f'`pm.Deterministic("log_weights", ..., dims="algorithm")`. Or: {USE_FROM_RESULTS}.'
        )
    dims = {frozenset(draws[name].dims) - {"chain", "draw"} for name in names}
    if dims == {frozenset(["algorithm"])}:
        positions, rows = {}, np.zeros(len(results.instances), dtype=int)
    elif dims == {frozenset(["instance", "algorithm"])}:
        positions = {"instance": _positions(draws, "instance", results.instances)}
        rows = np.arange(len(results.instances))
    elif dims == {frozenset([STRATUM, "algorithm"])} and evidence.settings.by:
        labels = stratum_labels(evidence, draws[STRATUM].values.tolist())
        positions = {
            STRATUM: _positions(draws.assign_coords(stratum=labels), STRATUM, model.coords[STRATUM])
        }
        rows = model.stratum_of_instance
    else:
        raise InputError(
            f"`log_weights` has the dimensions {listing(draws['log_weights'].dims[2:])}. Give it "
            "`algorithm`, alone or with `instance`, or with `stratum` and `by=`."
        )
    return _found(evidence, draws, names, positions, rows, is_recorded=False)


def _positions(draws: xr.Dataset, dim: str, wanted: range | tuple[str, ...] | list[str]) -> Ints:
    labels = [str(label) for label in draws[dim].values.tolist()]
    place = {label: position for position, label in enumerate(labels)}
    if lacking := [label for label in wanted if str(label) not in place]:
        raise InputError(
            f"The model's dimension `{dim}` has {listing(labels, 4)}, and lacks "
            f"{listing(lacking, 4)}. Take its labels from `PlackettLuce.coords`."
        )
    return np.array([place[str(label)] for label in wanted])


def _found(
    evidence: Evidence,
    draws: xr.Dataset,
    names: tuple[str, ...],
    positions: dict[str, Ints],
    rows: Ints,
    *,
    is_recorded: bool,
) -> OwnWeights:
    """The user's weights take the place of every term. Strata only group the answers."""
    results, model = evidence.results, evidence.model
    own = OwnTerm(n_rows=int(rows.max()) + 1, n_stages=len(names))
    terms: list[tuple[Term, Columns]] = [(own, {ROW: rows} if rows.any() else {})]
    if strata := model.find(StrataTerm):
        terms.append((replace(strata, modelled=False), {STRATUM: model.stratum_of_instance}))
    return OwnWeights(
        evidence=replace(
            evidence,
            settings=replace(evidence.settings, model="own", prior=None),
            model=assembled(results, evidence.settings, terms),
        ),
        variables=names,
        positions={**positions, "algorithm": _positions(draws, "algorithm", results.algorithms)},
        is_recorded=is_recorded,
    )
