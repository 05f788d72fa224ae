"""The paper's baselines: one Weka learner, grid-searched on OmniGA's own validation rows."""
