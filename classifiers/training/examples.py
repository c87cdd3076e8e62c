"""What the models learn from: labelled texts, each with the site that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass

from cadscout.classifiers.core.tokens import Floats


@dataclass(slots=True, frozen=True)
class LabelledSnippet:
    text: str
    is_description: bool
    site: str = ""
    """Cross-validation keeps the snippets of one site together."""
    language: str = ""
    weight: float = 1.0
    taught: float | None = None
    """The probability that the teacher gives it, if it was asked."""

    @property
    def target(self) -> float:
        """The value to train towards: a mix of the label and the teacher's probability.

        The less the label weighs, the more the teacher counts.
        """
        trust = 1 if self.taught is None else min(self.weight, 1) / 2
        return trust * self.is_description + (1 - trust) * (self.taught or 0)


@dataclass(slots=True, frozen=True)
class LabelledPassage:
    text: str
    spans: Sequence[Sequence[int]]
    """The start and end, in characters, of each name or description in the text."""
    site: str = ""
    language: str = ""
    title: str = ""
    brand: str = ""
    """The product's title and brand, where known. Only the teacher sees them."""
    taught: Floats | None = None
    """The teacher's probability for each token, if the spans are the teacher's."""
