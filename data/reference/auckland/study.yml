# With no counts given, the city is the built-in one.
format: 1
# The experiments on simulated counts are kept from the Melbourne study.
trials: 3
