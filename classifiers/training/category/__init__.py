"""Trains and measures category models."""
