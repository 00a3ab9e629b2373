"""Tests on `Results` of which pairs differ."""
