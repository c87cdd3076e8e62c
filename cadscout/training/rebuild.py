"""Rebuilds the shipped models from the folder of training data."""

import lzma
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.storage import WEIGHTS
from cadscout.classifiers.description.detector import load_detector
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.progress import Track, silently
from cadscout.errors import InputError
from cadscout.extras import needs_extra
from cadscout.formats.output import replacing
from cadscout.pipelines.page.reader import read_page

with needs_extra("train", "training"):
    from cadscout.classifiers.training.category import fitting as category_training
    from cadscout.classifiers.training.party import fitting as party_training
    from cadscout.classifiers.training.shipped import Files, Workshop
    from cadscout.classifiers.training.topics import fitting as topic_training
    from cadscout.pipelines.extract.training import fitting as page_training
    from cadscout.pipelines.linking import training as link_training
    from cadscout.pipelines.settle.training import fitting as settle_training

PIPELINES = WEIGHTS.parent.parent / "pipelines"


@dataclass(slots=True, frozen=True)
class Rebuilt:
    part: str
    seconds: int
    """Of processor time."""
    figures: Mapping[str, float] | None


def open_corpus(folder: Path) -> Corpus:
    def page_blocks(file: Path, url: str) -> list[str]:
        return list(read_page(lzma.decompress(file.read_bytes()), url).layout.texts)

    corpus = Corpus(folder, page_blocks)
    corpus.path("text")
    return corpus


def _install(files: Files) -> None:
    for name, content in files.items():
        with replacing(WEIGHTS / name) as file:
            file.write(content)
    load_lexicon.cache_clear()


PARTS: dict[str, Callable[[Workshop], Mapping[str, float] | None]] = {
    # The parts are built in this order, since each may use those above it.
    "lexicon": lambda shop: _install(shop.lexicon_files()),
    "description": lambda shop: _install(shop.description_files()),
    "boundaries": lambda shop: _install(shop.boundary_files()),
    "window": lambda shop: _install(shop.window_files()),
    "names": lambda shop: _install(shop.name_files()),
    "category": lambda shop: _install(category_training.shipped_files(shop.corpus)),
    "topics": lambda shop: _install(topic_training.shipped_files(shop.corpus)),
    "party": lambda shop: _install(party_training.shipped_files(shop.corpus)),
    "pages": lambda shop: page_training.train(
        shop.corpus.folder, PIPELINES / "extract" / "weights", shop.held_out(), shop.work
    ),
    "settling": lambda shop: settle_training.train(
        shop.corpus.folder, PIPELINES / "settle" / "weights", load_detector(), shop.work
    ),
    "links": lambda shop: link_training.train(shop.corpus.folder, PIPELINES / "linking" / "data"),
}


def rebuild(
    data: Path | str,
    *,
    parts: Sequence[str] | None = None,
    work: Path | str | None = None,
    track: Track = silently,
) -> Iterator[Rebuilt]:
    """Train `parts`, or all, and replace their files in the installed package as each is done."""
    if unknown := [part for part in parts or () if part not in PARTS]:
        raise InputError(f"unknown part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    corpus = open_corpus(Path(data))
    with TemporaryDirectory() as scratch:
        shop = Workshop(corpus, Path(work or scratch), track)
        try:
            shop.work.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {work}: {error.strerror}") from error
        for part in (part for part in PARTS if not parts or part in parts):
            started = time.process_time()
            figures = PARTS[part](shop)
            yield Rebuilt(part, round(time.process_time() - started), figures)
