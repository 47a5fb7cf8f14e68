"""Running the chapters on a study's data, and binding them into a book."""
