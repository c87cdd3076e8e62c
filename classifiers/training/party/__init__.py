"""Trains and measures the models that tell companies from persons."""
