"""What each score of settling should say of a labelled site."""

from collections.abc import Callable, Iterator

from cadscout.pipelines.extract.codes import plain
from cadscout.pipelines.extract.training.labels import block_labels, ranked_name_labels
from cadscout.pipelines.settle.survey import Survey
from cadscout.pipelines.settle.training.sites import KnownPage

Targets = Iterator[tuple[float, float]]
"""The label and the weight of each row that a score judges."""


def _pages(pages: list[KnownPage], _: Survey) -> Targets:
    return ((page.label.is_product, not page.is_unsure) for page in pages)


def _names(pages: list[KnownPage], _: Survey) -> Targets:
    for page in pages:
        labels = ranked_name_labels(page.label.names, [name.text for name in page.stored.reading.names])
        yield from ((label, page.label.is_product) for label in labels)


def _snippets(pages: list[KnownPage], _: Survey) -> Targets:
    for page in pages:
        snippets = page.stored.reading.snippets
        if page.label.description is None or not snippets:
            yield from [(0, 0)] * len(snippets)
        else:
            labels, weights = block_labels(page.label, [snippet.text for snippet in snippets])
            counts = [snippet.probability > 0 for snippet in snippets]
            yield from zip(labels, weights * counts, strict=True)


def _sentences(pages: list[KnownPage], survey: Survey) -> Targets:
    """A sentence matters only where the page's own scores would take it into a description."""
    shown = [
        (page.label, "\n".join(one.text for one in page.stored.reading.snippets if one.probability > 0.2))
        for page in pages
        if page.label.description is not None
    ]
    for sentence in survey.shared_sentences.values():
        labels = [label for label, text in shown if sentence in text]
        own = sum(sentence in (label.description or "") for label in labels) / max(len(labels), 1)
        is_optional = not own and any(sentence in label.optional for label in labels)
        yield own, len(labels) > 1 and not is_optional


def _numbers(pages: list[KnownPage], _: Survey) -> Targets:
    for page in pages:
        right = set(map(plain, page.label.skus or ()))
        yield from (
            (plain(code.text) in right, page.label.skus is not None) for code in page.stored.reading.codes
        )


TARGETS: dict[str, Callable[[list[KnownPage], Survey], Targets]] = {
    # In the order in which settling works them out.
    "names_first": _names,
    "pages_first": _pages,
    "pages_second": _pages,
    "names_second": _names,
    "numbers": _numbers,
    "snippets": _snippets,
    "sentences": _sentences,
}
