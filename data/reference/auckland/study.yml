# With no counts given, the city is the built-in one.
format: 1
