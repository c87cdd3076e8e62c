"""Fits and measures models on a user's own data, and rebuilds the shipped ones."""
