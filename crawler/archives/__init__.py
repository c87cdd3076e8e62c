"""Files on servers: looking at them and fetching parts of them, with as few bytes as possible."""
