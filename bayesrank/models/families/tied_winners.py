"""Who would have won a tie for first place, under `ties="unknown"`."""

import numpy as np
from scipy.special import logsumexp

from bayesrank._core.arrays import Bools, Floats, normalised, spans

_LOG_TIMES = np.arange(-12, 6, 0.5)[:, None, None]


def tied_winners(chance: Floats, later: Floats, tied: Bools) -> Floats:
    """Each place's chance of being first, given that those `tied` are ahead of all the others.

    Arrays are (ranking, place). `chance` is that beforehand, and 0 for the absent; `later` holds
    the log-weights of the later places. One of the tied wins, and then the other tied ones must
    all arrive, in an exponential race, before the first of the rest.
    """
    shares = tied * np.maximum(chance, 1e-300)
    rest = ~tied & (chance > 0)
    rows = np.flatnonzero((tied.sum(axis=1) > 1) & rest.any(axis=1))
    width = int(tied.sum(axis=1).max())
    for span in spans(len(rows), len(_LOG_TIMES) * width):
        row = rows[span]
        rates = later[row, :width] - logsumexp(later[row], axis=1, b=rest[row], keepdims=True)
        arrived = np.log(-np.expm1(-np.exp(np.clip(rates + _LOG_TIMES, -300, 50))))
        arrived *= tied[row, :width]
        others = arrived.sum(axis=2, keepdims=True) - arrived
        logs = logsumexp(others + _LOG_TIMES - np.exp(_LOG_TIMES), axis=0)
        shares[row, :width] *= np.exp(normalised(logs))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
