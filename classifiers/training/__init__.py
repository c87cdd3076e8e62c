"""Fits the models. Only these modules import torch, gensim, scikit-learn or transformers."""
