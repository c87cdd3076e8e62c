"""From the stored readings of a whole site to its products."""
