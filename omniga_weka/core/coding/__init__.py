"""From the cells of a user's table to the numbers that a model takes."""
