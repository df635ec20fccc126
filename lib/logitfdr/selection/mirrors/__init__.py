"""Methods that compare two independent estimates: data splitting and the Gaussian mirror."""
