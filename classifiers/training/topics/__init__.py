"""Trains and measures topic models."""
