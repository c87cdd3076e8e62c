"""Settles sites: reads the catalogue, runs the pure steps and review's, and writes the products."""
