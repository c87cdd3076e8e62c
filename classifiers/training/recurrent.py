"""The paper's three LSTMs, in torch. `classifiers.core.recurrent` runs what they learn."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.classifiers.training.network import parameter

DROPOUT = 0.1


class Lstm(nn.Module):
    """Gives a score after each input. Its parameters have the names of the arrays in a model file."""

    def __init__(self, inputs: int, units: int, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, units, layers, dropout=DROPOUT if layers > 1 else 0)
        self.head, self.bias = parameter(units, spread=0.1), parameter()

    def forward(self, inputs: Floats, bounds: Indices) -> Tensor:
        lengths = np.diff(bounds)
        states, _ = self.lstm(pad_sequence(list(torch.split(torch.from_numpy(inputs), lengths.tolist()))))
        scores = functional.dropout(states, DROPOUT, self.training) @ self.head + self.bias
        unpadded: Tensor = scores.T[torch.from_numpy(np.arange(len(scores)) < lengths[:, None])]
        return unpadded
