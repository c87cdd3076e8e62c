"""Small sites of random build, so that the model of families also meets builds that the real sites lack."""

import numpy as np

from cadscout.pipelines.extract.records import Heading, Reading
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.teaching.likeness import Likeness
from cadscout.review.teaching.training import KnownSite

TRAITS = 24


def made_up_site(chance: np.random.Generator) -> KnownSite:
    """Sections of products and of other pages, which may share a folder, a layout, both or neither."""
    is_flat, is_uniform = chance.random(2) < 0.15
    has_labels, has_titles = (chance.random(2) < (0.8, 0.3)).tolist()
    noise, shared = chance.choice([0, 0.05, 0.2]), chance.choice([0, 0.3, 0.7])
    ranges, others = chance.integers(1, 7), chance.integers(2, 7)
    under = chance.choice(["", "products/"])
    likeness, labels, scores, folders, layouts = Likeness(), list[int](), [], [], []
    for section in range(ranges + others):
        is_product = section < ranges
        # Most ranges have the layout of the first. Overviews lie among the products, and single pages on top.
        layout = 0 if is_product and chance.random() < 0.75 else section
        folder = f"{under}range{chance.integers(ranges)}x/" if chance.random() < 0.2 else f"part{section}x/"
        folder = f"{under}range{section}x/" if is_product else folder
        size = chance.choice([2, 5, 10, 30] if is_product else [1, 1, 1, 3, 10, 25])
        folder = "" if is_flat or (size == 1 and chance.random() < 0.5) else folder
        level = chance.normal(3 if is_product else -3, 1.2)
        for _ in range(size):
            own = np.where(np.arange(TRAITS) < TRAITS * (1 if is_uniform else shared), 0, layout + 1)
            own = np.where(chance.random(TRAITS) < noise, chance.integers(20, 23, TRAITS), own)
            traits = (own * TRAITS + np.arange(TRAITS)).tolist()
            reading = Reading(
                url=f"https://site.example/{folder}p{chr(0x500 + len(labels))}q", template=traits
            )
            reading.headings = [Heading(str(trait), 2, trait, 0) for trait in traits[::3] if has_labels]
            reading.title = chr(0x100 + section) * has_titles
            likeness.add(StoredPage(reading))
            labels.append(int(is_product))
            scores.append(level + chance.normal(0, noise * 4))
            folders.append((section, folder))
            layouts.append(layout)
    return KnownSite(
        likeness, [1 / (1 + np.exp(-np.array(scores)))], np.array(labels), [folders, layouts, layouts]
    )
