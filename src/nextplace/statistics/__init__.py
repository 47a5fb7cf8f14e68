"""Intervals, correlations and regressions over people."""
