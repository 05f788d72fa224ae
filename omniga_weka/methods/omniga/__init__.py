"""The genetic algorithm over omnivariate trees, and its two protocols."""
