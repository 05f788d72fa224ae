"""How well any fitted model predicts."""
