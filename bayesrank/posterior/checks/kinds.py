"""The kinds of the checks' warnings and findings."""

WINS, RANKS, PAIRS = "misfit in the wins", "misfit in the ranks", "misfit in the pairs"
PRIOR_PULL, NEVER_MEET, HIDDEN_BY_TIES = "prior's pull", "never meet", "hidden by ties"
