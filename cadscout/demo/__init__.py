"""Ostwick Furniture, a made-up manufacturer to try cadscout on."""
