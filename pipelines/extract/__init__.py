"""Scored candidates from one page, and the choice among them."""
