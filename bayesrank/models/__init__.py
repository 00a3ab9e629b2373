"""The description of the model, free of PyMC: a family, and terms that add up."""
