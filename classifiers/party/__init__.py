"""Is this the name of a company or of a person?"""
