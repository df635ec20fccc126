"""Selection of variables at a false discovery rate."""
