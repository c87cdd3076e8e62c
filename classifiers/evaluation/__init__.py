"""Measures the models, and reports on them."""
