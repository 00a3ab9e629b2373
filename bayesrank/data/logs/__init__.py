"""From the rows that optimisers log to `Results` with traces."""
