"""Tables, metrics, splits, models and their files. It imports no other part of the package."""
