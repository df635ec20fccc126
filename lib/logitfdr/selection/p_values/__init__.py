"""Benjamini and Hochberg's rule on p-values from all rows."""
