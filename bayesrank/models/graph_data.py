"""The data of a model's PyMC graph, which `idata` must hold too."""

import numpy as np

from bayesrank._core.arrays import Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.terms import Intercept

OBSERVED = "observed_order"


def observation_data(rankings: Rankings, group_of_instance: Ints) -> dict[str, np.ndarray]:
    """The orderings, and the keywords of `PlackettLuce` that say how they were observed."""
    from bayesrank.models.kernels import rows_of

    rows = rows_of(rankings, group_of_instance[rankings.instance_index])
    entrants = np.sort(rows.order.view(np.uint32), axis=1).view(np.int32)  # the padding sorts last
    return {
        OBSERVED: rows.order,
        "entrants": entrants,
        "tied": rows.tied.astype(np.int32),
        "depth": rows.n_placed,
        "count": rows.count,
        "group": rows.group,
    }


def term_data(model: Model) -> dict[str, np.ndarray]:
    """What the log-weights are made with."""
    groups, intercept = model.groups, model.find(Intercept)
    fixed = intercept.prior if intercept and intercept.prior != "learned" else None
    data = {"prior": np.array(fixed) if fixed else np.ones(len(model.algorithms))}
    if model.varies:
        data |= {"shares": groups.shares, "group_sizes": groups.sizes}
    for term in model.terms:
        if term.rows:
            basis = term.basis(groups)
            data[rows_name(term.rows)] = basis.rows.astype(np.int32)
            data[design_name(term.rows)] = basis.values
            data[f"n_{term.rows[0]}"] = np.array(model.shape(term.rows)[0], dtype=np.int32)
    for dim, design in model.designs.items():
        data |= {design_name((dim,)): design, f"n_{dim}": np.array(len(design), dtype=np.int32)}
    return data


def model_data(model: Model, rankings: Rankings) -> dict[str, np.ndarray]:
    """The values of the graph's `pm.Data`, by name."""
    return term_data(model) | observation_data(rankings, model.groups.of_instance)


def rows_name(rows: tuple[str, ...]) -> str:
    """That of the rows of a term's basis."""
    return f"{rows[0]}_rows"


def design_name(rows: tuple[str, ...]) -> str:
    """That of its values, or of a design."""
    return "design" if rows == ("covariate",) else f"{rows[0]}_design"
