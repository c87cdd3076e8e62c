"""Which file belongs to which product."""
