"""What is known of the instances, as strata and as covariates."""
