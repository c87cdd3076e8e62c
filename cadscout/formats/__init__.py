"""Reads users' tables, and writes the export formats."""
