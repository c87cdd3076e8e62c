"""Trains the page models from labelled pages."""
