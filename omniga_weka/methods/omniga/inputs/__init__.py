"""What a node sees: which columns, how they are shaped, and features constructed from them."""
