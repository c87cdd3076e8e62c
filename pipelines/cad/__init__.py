"""CAD formats, the links that lead to files, and archive listings."""
