"""From the pages of one site to its products. docs/settling.md explains each step."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import partial

from cadscout.classifiers.names.style import Style
from cadscout.pipelines.extract.choice import choose, context_of, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.facets.labelling import label
from cadscout.pipelines.settle.brands import usual_brand
from cadscout.pipelines.settle.canonical import combine
from cadscout.pipelines.settle.columns import plain
from cadscout.pipelines.settle.drafts import ProductDraft
from cadscout.pipelines.settle.merging import live_canonical, merge
from cadscout.pipelines.settle.records import Found, Place, StoredPage
from cadscout.pipelines.settle.rescoring import Rescorer
from cadscout.pipelines.settle.scores import SiteScores, load_scores
from cadscout.pipelines.settle.splitting import Splitter
from cadscout.pipelines.settle.survey import Survey

Review = Callable[[Reading, Place], Reading]


def find_products(
    pages: Callable[[], Iterable[StoredPage]],
    *,
    dead: Set[str] = frozenset(),
    redirects: Mapping[str, str] | None = None,
    language: str | None = None,
    brand: str | None = None,
    style: Style | None = None,
    preview: Callable[[Iterable[StoredPage]], None] | None = None,
    review: Review | None = None,
    whole_pages: Set[str] = frozenset(),
    leading: Set[str] = frozenset(),
    category_model: str = "default",
    scores: SiteScores | None = None,
) -> list[Found]:
    """The site's products, in the order of their addresses.

    `pages` is called twice and must give the same pages in the order of their URLs. `language`
    picks the leading translation, `brand` overrules the pages, `style` is a model of the maker's
    names, and `scores` stand in for the shipped ones. `review` sees every rescored reading, of
    rejected pages too, and the choice is made on what it returns. Before that, `preview` may go
    through all the rescored pages.
    `whole_pages` are never split into several products. `leading` are the products' addresses so far.
    """
    splitter = Splitter()
    survey = Survey(map(splitter.note, pages()), redirects or {})
    if not survey:
        return []
    rescorer = Rescorer(survey, style, scores or load_scores())
    if preview:
        preview(_rescored(pages, rescorer))
    drafts = [
        draft
        for page in pages()
        for draft in _drafts(page, survey, rescorer, splitter, dead, review, whole_pages)
    ]
    preferred = [tag for tag in (language, survey.main_language) if tag]
    found = [combine(group, preferred, leading) for group in merge(drafts, survey, rescorer.tabs)]
    _add_tabs(found, survey, rescorer.tabs)
    usual = usual_brand([one.product for one in found], (draft.title for draft in drafts))
    label([one.product for one in found], [one.context for one in found], category_model, brand or usual)
    for one in found:
        one.product.brand = brand or one.product.brand or usual
    return sorted(found, key=lambda one: (one.places[0].url, one.places[0].blocks or ()))


def _rescored(pages: Callable[[], Iterable[StoredPage]], rescorer: Rescorer) -> Iterator[StoredPage]:
    for number, page in enumerate(pages()):
        yield replace(page, reading=rescorer.rescore(number, page.reading))


def _drafts(
    page: StoredPage,
    survey: Survey,
    rescorer: Rescorer,
    splitter: Splitter,
    dead: Set[str],
    review: Review | None,
    whole_pages: Set[str],
) -> Iterator[ProductDraft]:
    number = survey.numbers[page.reading.url]
    whole = rescorer.rescore(number, page.reading)
    files = frozenset(file.url for file in page.downloads.files)
    parts = (
        splitter.split(whole, page.downloads.files, partial(rescorer.may_be_name, number))
        if rescorer.may_split(number) and whole.url not in whole_pages
        else []
    )
    shown = [(part.reading, part.blocks, part.files) for part in parts]
    for at, (reading, blocks, own_files) in enumerate(shown or [(whole, None, files)]):
        place = Place(whole.url, blocks)
        if review:
            reading = review(reading, place)
        if not is_product(reading):
            continue
        product, address = choose(reading), survey.addresses[number]
        neutral, marks = address.delocalised()
        yield ProductDraft(
            product=product,
            context=context_of(reading),
            place=place,
            page=number,
            part=(at, len(parts)) if parts else None,
            address=address,
            name=plain(product.name),
            title=reading.title,
            wording=hash(tuple(snippet.text for snippet in reading.snippets)),
            files=own_files,
            canonical=live_canonical(reading.canonical, survey, dead),
            translations=reading.translations,
            neutral=neutral,
            marks=marks,
        )


def _add_tabs(found: list[Found], survey: Survey, tabs: Mapping[int, int]) -> None:
    """A tab that is no product page, such as /chair/downloads, still holds the product's files."""
    urls = list(survey.numbers)
    owners = {place: one for one in found for place in one.places}
    for tab, parent in tabs.items():
        if Place(urls[tab]) not in owners and (owner := owners.get(Place(urls[parent]))):
            owner.places.append(Place(urls[tab]))
