"""Finds product names."""
