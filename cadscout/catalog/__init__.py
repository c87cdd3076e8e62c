"""The catalogue: the frontier, what each page held, and the products."""
