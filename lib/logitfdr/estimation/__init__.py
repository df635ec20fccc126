"""What one lasso fit says of the signal."""
