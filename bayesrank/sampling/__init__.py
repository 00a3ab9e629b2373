"""The PyMC models and their sampler: the only code that imports PyMC."""
