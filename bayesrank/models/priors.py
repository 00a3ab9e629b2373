"""The scales of the priors, for the model and for what describes it without importing PyMC."""

TAU_SCALE = 1.0
SLOPE_SD = 2.0
LOG_CONCENTRATION_SD = 1.0
