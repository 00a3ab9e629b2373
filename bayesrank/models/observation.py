"""`Observation`: how a PyMC model observed a study. It is among its data, and so its draws'."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bayesrank._core.arrays import Ints
from bayesrank.models.evidence import Evidence
from bayesrank.models.options import options_of

# The options that concern the priors or the sampler, and not what is observed.
NOT_OBSERVED = ("prior", "independent", "covariates", "factors", "interactions")
SAMPLING = ("chains", "draws", "rng")
_SUFFIX = "_observed_as"


@dataclass(frozen=True, kw_only=True)
class Observation:
    """`name` is that of the observed variable, and `options` are those of `fit`.

    Each instance follows one of the `rows` of the log-weights. `digest` stands for the rankings.
    """

    name: str
    options: dict[str, Any]
    rows: list[int]
    digest: str

    @classmethod
    def of(cls, name: str, evidence: Evidence, rows: Ints) -> "Observation":
        """That of this evidence."""
        others = (*NOT_OBSERVED, *SAMPLING)
        options = {key: x for key, x in options_of(evidence).items() if key not in others}
        return cls(name=name, options=options, rows=rows.tolist(), digest=digest_of(evidence))

    def as_data(self) -> dict[str, np.ndarray]:
        """The bytes of its JSON, since PyMC's data are numbers."""
        text = json.dumps(asdict(self), default=lambda numpy_value: numpy_value.tolist())
        return {self.name + _SUFFIX: np.frombuffer(text.encode(), np.uint8).astype(np.int32)}

    @property
    def row_dim(self) -> str:
        """The dimension of the rows."""
        return f"{self.name}_row"

    def variable(self, stage: str) -> str:
        """The name under which a stage's log-weights are recorded."""
        return f"{self.name}_{stage}"


def observations_in(data: Mapping[str, np.ndarray]) -> list[Observation]:
    """Those among the data of a model or of its draws."""
    texts = (x.astype(np.uint8).tobytes() for name, x in data.items() if name.endswith(_SUFFIX))
    return [Observation(**json.loads(text)) for text in texts]


def digest_of(evidence: Evidence) -> str:
    """It differs where the names, the rankings, their weights or their likelihood do."""
    rankings, results = evidence.rankings, evidence.results
    arrays = [rankings.order, rankings.tied, rankings.n_placed, rankings.instance_index]
    names = [results.algorithms, results.instances, asdict(evidence.model.family)]
    digest = hashlib.sha256(json.dumps(names).encode())
    for values in (*arrays, rankings.count):
        digest.update(np.ascontiguousarray(values, "<f4").data)
    return digest.hexdigest()
