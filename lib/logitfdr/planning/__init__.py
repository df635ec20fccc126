"""Sample sizes and signal estimates, which need both the theory and data."""
