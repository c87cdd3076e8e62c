"""One list of product types, materials, colours and traits in many languages, and finding them in text."""
