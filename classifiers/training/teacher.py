"""The teacher: the pretrained encoder, fine-tuned to tag names. It is too slow to crawl with.

It also sees which words are in the product's title and brand, which a tagger of plain text cannot.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cadscout.classifiers.tokens import SHAPES, Floats, Indices, Tokens
from cadscout.classifiers.training.encoder import fast_precision, load_encoder
from cadscout.classifiers.training.examples import Passage
from cadscout.classifiers.training.network import parameter
from cadscout.classifiers.training.progress import Track

EPOCHS = 3
BATCH = 16
MOST_PIECES = 128
PADDED_TO = 8
"""Few distinct shapes let the matrix library reuse its compiled kernels."""
WITHOUT_TITLE = 0.35


def title_hints(passages: Sequence[Passage], tokens: Tokens) -> Indices:
    """0 without a title, else 1, plus 1 for a word of the title, plus 2 for one of the brand."""
    hints = np.zeros(len(tokens), np.intp)
    for number, passage in enumerate(passages):
        if passage.title:
            own = slice(tokens.bounds[number], tokens.bounds[number + 1])
            title, brand = (Tokens(re.findall(r"\w+", text)).words for text in (passage.title, passage.brand))
            hints[own] = 1 + np.isin(tokens.words[own], title) + 2 * np.isin(tokens.words[own], brand)
    return hints


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer, self.encoder = load_encoder()
        self.encoder.get_input_embeddings().requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.hints, self.shapes = parameter(5, width), parameter(SHAPES, width)
        self.head = nn.Linear(width, 1)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, passages: Sequence[Passage], tokens: Tokens) -> Tensor:
        """A score for each token: that of the encoder's piece in which it starts."""
        encoded = self.tokenizer(
            [passage.text for passage in passages],
            padding=True,
            pad_to_multiple_of=PADDED_TO,
            truncation=True,
            max_length=MOST_PIECES,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        ends = np.maximum.accumulate(encoded["offset_mapping"][..., 1].numpy(), axis=1)
        ends = ends + tokens.characters.offsets[:-1, None]
        first_pieces = np.searchsorted(ends.ravel(), tokens.starts, side="right")
        first_pieces = np.minimum(first_pieces, (tokens.owners + 1) * ends.shape[1] - 1)
        of_piece = np.maximum(np.searchsorted(tokens.starts, ends) - 1, 0)
        extra = self.hints[title_hints(passages, tokens)[of_piece]] + self.shapes[tokens.shapes[of_piece]]
        inputs = self.encoder.get_input_embeddings()(encoded["input_ids"]) + extra
        with fast_precision():
            states = self.encoder(inputs_embeds=inputs, attention_mask=encoded["attention_mask"])[0]
        scores: Tensor = self.head(states.float()).ravel()[first_pieces]
        return scores

    def fit(self, passages: Sequence[Passage], track: Track) -> None:
        random = Random(0)
        groups = [group for _ in range(EPOCHS) for group in _batches(passages, BATCH, random)]
        added = [self.hints, self.shapes, *self.head.parameters()]
        pretrained = [value for value in self.encoder.parameters() if value.requires_grad]
        optimiser = torch.optim.AdamW(
            [{"params": pretrained}, {"params": added, "lr": 1e-3}], 1e-4, fused=True
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 30, 1 - step / len(groups))
        )
        for group in track(groups, "Teacher"):
            batch = [passages[number] for number in group]
            batch = [replace(own, title="") if random.random() < WITHOUT_TITLE else own for own in batch]
            tokens = Tokens([passage.text for passage in batch])
            right = torch.from_numpy(tokens.inside([passage.spans for passage in batch])).float()
            optimiser.zero_grad()
            loss = functional.binary_cross_entropy_with_logits(self(batch, tokens), right)
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(self.parameters(), 1)
            optimiser.step()
            schedule.step()

    @torch.no_grad()
    def label(self, passages: Sequence[Passage], track: Track) -> list[Floats]:
        """For each passage, the probability that each of its tokens is part of a name."""
        found = {}
        for group in track(_batches(passages, 4 * BATCH, Random(0)), "Teacher's labels"):
            batch = [passages[number] for number in group]
            tokens = Tokens([passage.text for passage in batch])
            probabilities = self(batch, tokens).sigmoid().numpy()
            found |= dict(zip(group, np.split(probabilities, tokens.bounds[1:-1]), strict=True))
        return [found[number] for number in range(len(passages))]


def _batches(passages: Sequence[Passage], size: int, random: Random) -> list[list[int]]:
    """Passages of about the same length together, so that little is padding."""
    order = sorted(
        range(len(passages)), key=lambda number: len(passages[number].text) * random.uniform(1, 1.15)
    )
    groups = [order[first : first + size] for first in range(0, len(order), size)]
    return random.sample(groups, len(groups))
