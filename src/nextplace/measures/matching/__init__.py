"""How much of a test sequence matches its training sequence."""
