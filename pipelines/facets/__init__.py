"""What products are filtered and compared by: category, designer, brand, and similar products."""
