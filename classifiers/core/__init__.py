"""What the models share: tokens, the lexicon, networks, trees and model files."""
