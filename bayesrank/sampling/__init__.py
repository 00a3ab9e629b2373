"""The PyMC models and their sampler: the only code that imports PyMC."""

import warnings

from bayesrank.sampling.home import make_room

make_room()
# PyMC 5 imports ArviZ 0.23, which announces its successor once a day.
warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing", FutureWarning)
