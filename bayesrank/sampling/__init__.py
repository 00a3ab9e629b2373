"""The PyMC models and their sampler: the only code that imports PyMC."""

from bayesrank.sampling.home import make_room

make_room()
