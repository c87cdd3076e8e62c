"""Asks people about what is doubtful, applies their decisions and learns from them."""
