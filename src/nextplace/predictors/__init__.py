"""Predictors of the next symbol, and their scores."""
