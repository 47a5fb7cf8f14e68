"""Seeded simulated data, for which the truth is known."""
