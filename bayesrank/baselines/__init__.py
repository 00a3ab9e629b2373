"""Classical tests, on plain numbers or on `Results`."""

from bayesrank.baselines.arrays import bootstrap, mean_tests, rank_sums, rates, signed_ranks
from bayesrank.baselines.arrays.corrections import correct_pvalues
from bayesrank.baselines.arrays.mean_rank_tests import critical_difference
from bayesrank.baselines.arrays.outcomes import FriedmanResult, Interval, OmnibusResult, TestResult
from bayesrank.baselines.arrays.rate_tables import proportion_table, true_size
from bayesrank.baselines.arrays.several_samples import chi_square_test
from bayesrank.baselines.dispatch import on_results
from bayesrank.baselines.estimates import bootstrap_intervals, describe, success_rates
from bayesrank.baselines.overall.rank_tests import aligned_ranks, friedman, quade, skillings_mack
from bayesrank.baselines.overall.several_samples import anova, kruskal_wallis
from bayesrank.baselines.overall.table import omnibus
from bayesrank.baselines.pairs.post_hoc import PostHocResult, posthoc
from bayesrank.baselines.pairs.table import pairwise

barnard_test = on_results(rates.barnard_test, "barnard")
bootstrap_interval = on_results(bootstrap.bootstrap_interval, bootstrap_intervals)
bootstrap_test = on_results(mean_tests.bootstrap_test, "bootstrap")
boschloo_test = on_results(rates.boschloo_test, "boschloo")
fisher_test = on_results(rates.fisher_test, "fisher")
mann_whitney = on_results(rank_sums.mann_whitney, "mann-whitney")
mcnemar_test = on_results(rates.mcnemar_test, "mcnemar")
permutation_test = on_results(mean_tests.permutation_test, "permutation")
rate_interval = on_results(rates.rate_interval, success_rates)
sign_test = on_results(signed_ranks.sign_test, "sign")
taillard_test = on_results(rates.taillard_test, "taillard")
wilcoxon = on_results(signed_ranks.wilcoxon, "wilcoxon")

__all__ = [
    "FriedmanResult",
    "Interval",
    "OmnibusResult",
    "PostHocResult",
    "TestResult",
    "aligned_ranks",
    "anova",
    "barnard_test",
    "bootstrap_interval",
    "bootstrap_intervals",
    "bootstrap_test",
    "boschloo_test",
    "chi_square_test",
    "correct_pvalues",
    "critical_difference",
    "describe",
    "fisher_test",
    "friedman",
    "kruskal_wallis",
    "mann_whitney",
    "mcnemar_test",
    "omnibus",
    "pairwise",
    "permutation_test",
    "posthoc",
    "proportion_table",
    "quade",
    "rate_interval",
    "sign_test",
    "skillings_mack",
    "success_rates",
    "taillard_test",
    "true_size",
    "wilcoxon",
]
