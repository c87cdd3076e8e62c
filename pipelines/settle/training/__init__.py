"""Trains the scores of settling on labelled sites."""
