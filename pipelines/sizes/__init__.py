"""Lengths and sizes as people write them, in millimetres."""
