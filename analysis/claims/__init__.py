"""The papers' claims, each with the evidence that decides it."""
