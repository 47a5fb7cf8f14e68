"""The best accuracy that any predictor could reach, by averaging over models of the sequence."""
