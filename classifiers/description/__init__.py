"""Finds product descriptions."""
