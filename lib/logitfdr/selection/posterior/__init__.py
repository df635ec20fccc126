"""The default method: a spike-and-slab posterior."""
