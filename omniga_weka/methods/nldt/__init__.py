"""Nonlinear decision trees (Dhebar and Deb): power-law split rules found by bilevel evolution.

The search uses only exactly rounded arithmetic, so that a seed gives one tree whatever the BLAS
library and the number of threads.
"""
