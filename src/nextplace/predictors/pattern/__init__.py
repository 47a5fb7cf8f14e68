"""A predictor that matches the recent past against the training data, and can show its reasons."""
