"""Reading the files that people have into plain data frames."""
