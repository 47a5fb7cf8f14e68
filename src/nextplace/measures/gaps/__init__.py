"""The entropy of a sequence of which only a part was seen."""
