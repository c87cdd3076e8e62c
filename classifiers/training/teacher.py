"""The teachers: the pretrained encoder, fine-tuned. Too slow to crawl with, they label text for the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cadscout.classifiers.core.tokens import SHAPES, Floats, Indices, Tokens
from cadscout.classifiers.training.encoder import fast_precision, load_encoder
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.network import cross_entropy, parameter, seeded
from cadscout.classifiers.training.progress import Track

NAME_EPOCHS, NAME_BATCH, NAME_PIECES = 3, 16, 128
SNIPPET_DRAWS, SNIPPET_BATCH, SNIPPET_PIECES = 9000, 24, 48
LABELLING_BATCH = 64
TEMPERATURE = 1.3
"""Softens the description teacher, which is too sure of the snippets that it learned from."""
PADDED_TO = 8
"""Few distinct shapes let the matrix library reuse its compiled kernels."""
WITHOUT_TITLE = 0.35


def title_hints(passages: Sequence[LabelledPassage], tokens: Tokens) -> Indices:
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
        self.random = seeded(0)
        self.tokenizer, self.encoder = load_encoder()
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.width = self.encoder.config.hidden_size
        self.head = nn.Linear(self.width, 1)

    def pieces(self, texts: list[str], most: int) -> Any:
        return self.tokenizer(
            texts,
            padding=True,
            pad_to_multiple_of=PADDED_TO,
            truncation=True,
            max_length=most,
            return_offsets_mapping=True,
            return_tensors="pt",
        )

    def piece_scores(self, pieces: Any, extra: Tensor | float = 0.0) -> Tensor:
        inputs = self.encoder.get_input_embeddings()(pieces["input_ids"]) + extra
        with fast_precision():
            states = self.encoder(inputs_embeds=inputs, attention_mask=pieces["attention_mask"])[0]
        scores: Tensor = self.head(states.float())[..., 0]
        return scores

    def batches(self, texts: Sequence[str], size: int) -> list[list[int]]:
        """Texts of about the same length together, so that little is padding."""
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]) * self.random.uniform(1, 1.15))
        groups = [order[first : first + size] for first in range(0, len(order), size)]
        return self.random.sample(groups, len(groups))

    def descend(
        self, loss: Callable[[list[int]], Tensor], groups: list[list[int]], rate: float, track: Track
    ) -> None:
        added = [value for name, value in self.named_parameters() if not name.startswith("encoder.")]
        pretrained = [value for value in self.encoder.parameters() if value.requires_grad]
        parts: list[dict[str, Any]] = [{"params": pretrained}, {"params": added, "lr": 1e-3}]
        optimiser = torch.optim.AdamW(parts, rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 30, 1 - step / len(groups))
        )
        for group in track(groups, "Fine-tuning a teacher"):
            optimiser.zero_grad()
            loss(group).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(self.parameters(), 1)
            optimiser.step()
            schedule.step()


class DescriptionTeacher(Teacher):
    def forward(self, texts: list[str]) -> Tensor:
        pieces = self.pieces(texts, SNIPPET_PIECES)
        present = pieces["attention_mask"]
        scores: Tensor = (self.piece_scores(pieces) * present).sum(dim=1) / present.sum(dim=1)
        return scores

    def fit(self, snippets: Sequence[LabelledSnippet], track: Track) -> None:
        drawn = self.random.choices(snippets, [snippet.weight for snippet in snippets], k=SNIPPET_DRAWS)

        def loss(group: list[int]) -> Tensor:
            return cross_entropy(
                self([drawn[at].text for at in group]), [drawn[at].is_description for at in group]
            )

        self.descend(loss, self.batches([snippet.text for snippet in drawn], SNIPPET_BATCH), 7e-5, track)

    @torch.no_grad()
    def label(self, texts: Sequence[str], track: Track) -> Floats:
        probabilities = np.zeros(len(texts), np.float32)
        for group in track(self.batches(texts, LABELLING_BATCH), "Labelling snippets"):
            probabilities[group] = (self([texts[at] for at in group]) / TEMPERATURE).sigmoid().numpy()
        return probabilities


class NameTeacher(Teacher):
    """It also sees which words are in the product's title and brand, which a tagger of plain text cannot."""

    def __init__(self) -> None:
        super().__init__()
        self.hints, self.shapes = parameter(5, self.width), parameter(SHAPES, self.width)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, passages: Sequence[LabelledPassage], tokens: Tokens) -> Tensor:
        """A score for each token: that of the encoder's piece in which it starts."""
        pieces = self.pieces([passage.text for passage in passages], NAME_PIECES)
        ends = np.maximum.accumulate(pieces["offset_mapping"][..., 1].numpy(), axis=1)
        ends = ends + tokens.characters.offsets[:-1, None]
        first_pieces = np.searchsorted(ends.ravel(), tokens.starts, side="right")
        first_pieces = np.minimum(first_pieces, (tokens.owners + 1) * ends.shape[1] - 1)
        of_piece = np.maximum(np.searchsorted(tokens.starts, ends) - 1, 0)
        extra = self.hints[title_hints(passages, tokens)[of_piece]] + self.shapes[tokens.shapes[of_piece]]
        return self.piece_scores(pieces, extra).ravel()[first_pieces]

    def fit(self, passages: Sequence[LabelledPassage], track: Track) -> None:
        def loss(group: list[int]) -> Tensor:
            batch = [passages[at] for at in group]
            batch = [replace(own, title="") if self.random.random() < WITHOUT_TITLE else own for own in batch]
            tokens = Tokens([passage.text for passage in batch])
            return cross_entropy(self(batch, tokens), tokens.inside([passage.spans for passage in batch]))

        texts = [passage.text for passage in passages]
        groups = [group for _ in range(NAME_EPOCHS) for group in self.batches(texts, NAME_BATCH)]
        self.descend(loss, groups, 1e-4, track)

    @torch.no_grad()
    def label(self, passages: Sequence[LabelledPassage], track: Track) -> Floats:
        """For the tokens of all passages in one row, the probability of being part of a name."""
        found: dict[int, Floats] = {}
        for group in track(self.batches([own.text for own in passages], LABELLING_BATCH), "Labelling names"):
            batch = [passages[at] for at in group]
            tokens = Tokens([passage.text for passage in batch])
            probabilities = self(batch, tokens).sigmoid().numpy()
            found |= dict(zip(group, np.split(probabilities, tokens.bounds[1:-1]), strict=True))
        return np.concatenate([found[at] for at in range(len(passages))])
