"""Tables in, exports out."""
