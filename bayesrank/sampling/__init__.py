"""The PyMC models and their sampler: the only code that imports PyMC."""

from bayesrank._core.imports import old_arviz
from bayesrank.sampling.home import make_room

make_room()
old_arviz()  # before PyMC 5 does
