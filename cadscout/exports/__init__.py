"""The item in other people's terms: JSON Schema, Parquet and schema.org."""
