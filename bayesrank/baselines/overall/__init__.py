"""Tests on `Results` that all algorithms are alike."""
