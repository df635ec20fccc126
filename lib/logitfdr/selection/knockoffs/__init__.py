"""Model-X knockoffs: their construction, their statistics and the filter."""
