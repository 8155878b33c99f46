"""Simulated projects, for verdict.py. Gains and noise are in σ, which is 5% of the metric."""
