"""Test log loss, AUC and cost of the cv and readable protocols, their ablations and peers."""
