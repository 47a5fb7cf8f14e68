"""What a sequence says about its own predictability."""
