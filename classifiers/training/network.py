"""The torch version of `classifiers.core.network`, and the loop that fits it."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

from cadscout.classifiers.core.lexicon import Lexicon
from cadscout.classifiers.core.network import CAPITAL_SHARES, FORMS, forms, neighbours, spellings
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import SHAPES, Tokens
from cadscout.classifiers.training.progress import Track


def parameter(*shape: int, spread: float = 0.0) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * spread)


def dropped(values: Tensor, share: float, shape: Sequence[int]) -> Tensor:
    """Dropout with a mask that is broadcast, because drawing one number a value takes most of a step."""
    return values * ((torch.rand(tuple(shape)) >= share) / (1 - share))


class TrainableNetwork(nn.Module):
    """Its parameters have the names of the arrays in a model file."""

    def __init__(
        self, lexicon: Lexicon, width: int, distances: Sequence[int], bits: int, dropout: float
    ) -> None:
        super().__init__()
        self.lexicon, self.bits, self.dropout = lexicon, bits, dropout
        self.distances = list(distances)
        self.projection = parameter(lexicon.width, width, spread=0.5 * lexicon.width**-0.5)
        self.forms = parameter(FORMS, width)
        self.shapes = parameter(SHAPES, width, spread=0.2)
        self.casings = parameter(len(CAPITAL_SHARES) + 1, width, spread=0.2)
        self.spellings = parameter(1 << bits, width)
        self.kernels = parameter(len(distances), 3, width, width, spread=0.5 * (3 * width) ** -0.5)
        self.biases = parameter(len(distances), width)

    def all_forms(self) -> Tensor:
        """Forms share a part by shape and a part by casing, so that rare ones learn from the others."""
        shared = self.shapes[:, None, None] + self.casings[:, None]
        return (self.forms.view(*shared.shape[:2], -1, shared.shape[-1]) + shared).view(self.forms.shape)

    def states(self, tokens: Tokens) -> Tensor:
        words = torch.from_numpy(self.lexicon.describe(self.lexicon.locate(tokens)))
        spelled = functional.embedding_bag(
            torch.from_numpy(spellings(tokens, self.bits).T.copy()), self.spellings, mode="sum"
        )
        if self.training:
            words = dropped(words, self.dropout, (1, words.shape[1]))
            spelled = dropped(spelled, 0.5, (len(tokens), 1))
        states = words @ self.projection + spelled
        states = states + functional.embedding(torch.from_numpy(forms(tokens)), self.all_forms())
        for distance, kernel, bias in zip(self.distances, self.kernels, self.biases, strict=True):
            same = torch.from_numpy(neighbours(tokens, distance))[:, None]
            inputs = dropped(states, self.dropout, (1, states.shape[1])) if self.training else states
            edge = len(tokens) - len(same)
            left = functional.pad((inputs[:-distance] @ kernel[1]) * same, (0, 0, edge, 0))
            right = functional.pad((inputs[distance:] @ kernel[2]) * same, (0, 0, 0, edge))
            states = states + torch.relu(inputs @ kernel[0] + left + right + bias)
        return states

    def arrays(self) -> Arrays:
        arrays = arrays_of(self)
        del arrays["shapes"], arrays["casings"]
        arrays["forms"] = self.all_forms().detach().numpy()
        return arrays | {"distances": np.array(self.distances), "lexicon": np.array(self.lexicon.edition)}

    def start_from(self, arrays: Arrays) -> None:
        with torch.no_grad():
            for name, value in self.named_parameters():
                value.copy_(torch.tensor(arrays.get(name, 0.0)))


def fit(
    model: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    track: Track,
    title: str,
    rate: float = 4e-3,
    decay: float = 0.1,
) -> None:
    """Minimise `loss`, which draws a batch, and leave the average of the last weights in the model."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)
    average = [value.detach().clone() for value in model.parameters()]
    model.train()
    for step in track(range(steps), title):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 20, 1, 2.2 - 2 * step / steps)
        optimiser.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        if step % 10 == 9 or step == steps - 1:
            for mean, value in zip(average, model.parameters(), strict=True):
                mean.lerp_(value.detach(), min(1, 80 / (step + 1)))
    for mean, value in zip(average, model.parameters(), strict=True):
        value.data = mean
    model.eval()


class TrainableTokenScorer(TrainableNetwork):
    def __init__(
        self, lexicon: Lexicon, width: int, distances: Sequence[int], bits: int, dropout: float
    ) -> None:
        super().__init__(lexicon, width, distances, bits, dropout)
        self.head, self.bias = parameter(width, spread=0.05), nn.Parameter(torch.tensor(-3.0))

    def forward(self, tokens: Tokens) -> Tensor:
        return self.states(tokens) @ self.head + self.bias


def cross_entropy(scores: Tensor, targets: ArrayLike, weight: float = 1.0) -> Tensor:
    """`weight` is that of a positive target."""
    right = torch.tensor(np.asarray(targets, np.float32))
    return functional.binary_cross_entropy_with_logits(scores, right, pos_weight=torch.tensor(weight))


def seeded(seed: int) -> Random:
    torch.manual_seed(seed)
    return Random(seed)


def arrays_of(model: nn.Module) -> Arrays:
    return {name: value.detach().numpy().copy() for name, value in model.named_parameters()}
