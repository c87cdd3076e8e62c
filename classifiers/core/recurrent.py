"""Runs the paper's LSTMs with NumPy, from weights that torch trained."""

import numpy as np

from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Indices, sigmoid


def lstm_states(arrays: Arrays, inputs: Floats, bounds: Indices) -> Floats:
    """The top layer's state at each input. Sequence `i` is `inputs[bounds[i]:bounds[i + 1]]`."""
    lengths = np.diff(bounds)
    order = np.argsort(-lengths, kind="stable")
    firsts = bounds[:-1][order]
    still_running = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))
    for layer in range(sum(name.startswith("lstm.weight_ih") for name in arrays)):
        feed, recur, *biases = (
            arrays[f"lstm.{name}_l{layer}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        fed, width = inputs @ feed.T + sum(biases), recur.shape[1]
        inputs = np.empty((len(fed), width), np.float32)
        state = cell = np.zeros((len(firsts), width), np.float32)
        for step, running in enumerate(still_running.tolist()):
            at = firsts[:running] + step
            gates = (fed[at] + state[:running] @ recur.T).reshape(running, 4, width)
            admit, keep, _, show = sigmoid(gates).swapaxes(0, 1)
            cell = keep * cell[:running] + admit * np.tanh(gates[:, 2])
            inputs[at] = state = show * np.tanh(cell)
    return inputs
