"""What kind of product is this?"""
