"""Measures what a page has lost and gained since it was last read."""

import re
from functools import cached_property
from urllib.parse import unquote

from cadscout.catalog.identity.marks import Mark
from cadscout.crawler.phrases import says
from cadscout.crawler.site.interstitials import headline
from cadscout.pipelines.extract.choice import best_name, description_parts, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.lines import LONGEST_LINE, unpack_lines
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import blurred

NEW_LINKS = 5
NEW_TEXT = 600
"""With so many new links, or characters, a page has content of its own."""
DESCRIBES = 0.5
SHORT_DESCRIPTION = 60
LONG_DESCRIPTION = 150
"""A short description needs a picture or a number beside it to be told from an apology."""
FEWEST_FACTS = 3
RUN = 5
SURVIVES = 0.6
"""A text has only been edited if this share of its runs of characters is still on the page."""


class Comparison:
    """`page` is what an address shows now, and was read as `after`."""

    def __init__(self, before: StoredPage, after: StoredPage, page: Page) -> None:
        self._before, self._after, self._page = before, after, page
        self.headline = headline(page)
        lines = zip(page.layout.texts, page.layout.linked, strict=True)
        # Links are left out, since a menu may name every product.
        self._prose = [text for text, linked in lines if 2 * linked < len(text)]

    @property
    def is_retitled(self) -> bool:
        old = self._before.reading
        return self.headline not in {old.title, *(heading.text for heading in old.headings)}

    @cached_property
    def news(self) -> list[str]:
        """The lines that the page did not have. A count or a date that has changed is nothing new."""
        earlier = set(map(_wording, self._old_lines))
        return [text for text in self._prose if _wording(text) not in earlier]

    @property
    def has_gained(self) -> bool:
        is_wordy = bool(self._before.lines) and sum(map(len, self.news)) >= NEW_TEXT
        return is_wordy or brings_more(self._before, self._after)

    @property
    def is_less_of_a_product(self) -> bool:
        """Whether it is none now, or only a new text without a picture, a number or a new file."""
        old, new = self._before.reading, self._after.reading
        is_bare = _has_facts(old) and not (_has_facts(new) or self._keeps_its_text)
        has_new_files = not files_of(self._after) <= files_of(self._before)
        return is_product(old) and (is_bare or not is_product(new)) and not has_new_files

    @property
    def lost_offers(self) -> bool:
        """Whether most of its files are gone or, if it had none, whether it lost links and gained none."""
        if files := files_of(self._before):
            return 2 * len(files & files_of(self._after)) < len(files)
        return links_of(self._after) < links_of(self._before)

    @property
    def is_emptied(self) -> bool:
        """Whether all of its files are gone, and no new link or button stands in their place."""
        before, after = self._before, self._after
        is_replaced = len(after.downloads.promises) > len(before.downloads.promises)
        is_bare = not (files_of(after) or is_replaced) and links_of(after) <= links_of(before)
        return bool(files_of(before)) and is_bare

    @property
    def lost_files_to_a_fault(self) -> bool:
        """Whether a message such as "could not be loaded" stands where its downloads were."""
        has_lost = bool(files_of(self._before)) and self.lost_offers
        return has_lost and self._tells_of_a_fault

    @property
    def lost_product(self) -> bool:
        return not (self._has_witnesses() or self._keeps_its_facts() or self._is_only_edited())

    def _has_witnesses(self) -> bool:
        """A site's frame may supply one witness, such as a line of the footer, so it takes two."""
        old, new, shown = self._before.reading, self._after.reading, "\n".join(self._prose)
        name = _name(old)
        # A breadcrumb outlasts a fault, so a name that stood in the title must still stand there.
        titles = f"{self._page.title}\n{self.headline}\n" + shown * (name not in old.title.casefold())
        is_named = bool(name) and name in titles.casefold()
        if is_named and _is_revised(old, new):
            return True
        has_sku = [sku in shown or sku in new.skus for sku in _own_skus(old)[:1]]
        has_text = [text == _description(new) or self._survives(text)] if (text := _description(old)) else []
        is_cut = has_text == [False] and 2 * len(_description(new)) < len(_description(old))
        if is_cut and self._tells_of_a_fault:
            return False
        files = files_of(self._before)
        body = has_sku + has_text + [not files.isdisjoint(files_of(self._after))] * bool(files)
        # A template that fails halfway still has the name and the picture in its head.
        if (len(body) > 1 and not any(body)) or not any([is_named, *has_sku, *has_text]):
            return False
        witnesses = [is_named, *body, *(blurred(url) in map(blurred, new.images) for url in old.images[:1])]
        return sum(witnesses) >= min(2, len(witnesses))

    def _keeps_its_facts(self) -> bool:
        """Whether it has its description and several pictures or attributes, whatever it is called now."""
        old, new = self._before.reading, self._after.reading
        kept = len(old.attributes.items() & new.attributes.items()) + len(set(old.images) & set(new.images))
        return (
            kept >= FEWEST_FACTS and self._keeps_its_text and is_product(new) and not self._tells_of_a_fault
        )

    @property
    def _keeps_its_text(self) -> bool:
        return Mark.of_page(self._before.reading).opening == Mark.of_page(self._after.reading).opening

    @property
    def _tells_of_a_fault(self) -> bool:
        return any(says("faults.txt", text) for text in self.news)

    def _is_only_edited(self) -> bool:
        """Whether all that it said is still there but for its name, and it says no more than that."""
        old, new = self._before.reading, self._after.reading
        present = set(map(_wording, self._page.layout.texts))
        altered = [text for text in self._old_lines if _wording(text) not in present]
        name = _name(old)
        return (
            len(self.news) <= len(altered)
            and len(new.images) >= len(old.images)
            and all(self._survives(rest) for text in altered for rest in text.casefold().split(name or "\n"))
        )

    @cached_property
    def _old_lines(self) -> list[str]:
        """Release 0.1 kept no lines, so its candidates have to do."""
        old = self._before.reading
        candidates = [one.text for one in old.snippets] + [one.text for one in old.headings]
        return unpack_lines(self._before.lines).texts or candidates

    @cached_property
    def _runs(self) -> set[str]:
        return _runs(" ".join([*self._prose, *(part.text for part in self._after.reading.snippets)]))

    def _survives(self, text: str) -> bool:
        runs = _runs(text)
        return len(runs & self._runs) >= SURVIVES * len(runs)


def brings_more(before: StoredPage, after: StoredPage) -> bool:
    """Whether `after` has a product, files or links that `before` had not."""
    old, new = before.reading, after.reading
    earlier = {snippet.text for snippet in old.snippets}
    parts = (part for part in description_parts(new) if part.text not in earlier)
    text = " ".join(part.text for part in parts if (part.text_probability or 0) >= DESCRIBES)
    enough = SHORT_DESCRIPTION if new.images or new.skus else LONG_DESCRIPTION
    # A frame may yield a number by itself, from the link to the next product.
    has_new_facts = not (
        set(new.skus) <= set(old.skus)
        or set(new.images) <= set(old.images)
        or new.attributes.items() <= old.attributes.items()
    )
    return (
        (is_product(new) and len(text) >= enough and not says("faults.txt", text))
        or has_new_facts
        or not files_of(after) <= files_of(before)
        or len(links_of(after) - links_of(before)) >= NEW_LINKS
    )


def links_of(page: StoredPage) -> set[str]:
    return {url for url, _ in page.links}


def files_of(page: StoredPage) -> set[str]:
    return {blurred(link.url) for link in page.downloads.files + page.downloads.portals}


def _is_revised(old: Reading, new: Reading) -> bool:
    """Whether it has a new description of like length, or its old one and a new picture."""
    before, after = _description(old), _description(new)
    if before == after:
        return not set(new.images) <= set(old.images)
    return 2 * len(after) > len(before) and not (says("faults.txt", after) or says("discontinued.txt", after))


def _has_facts(reading: Reading) -> bool:
    return bool(reading.images or reading.skus or reading.attributes)


def _name(reading: Reading) -> str:
    return best.text.casefold() if (best := best_name(reading)) else ""


def _description(reading: Reading) -> str:
    return " ".join(part.text for part in description_parts(reading))


def _own_skus(reading: Reading) -> list[str]:
    """Less those in the address, the title or the breadcrumb, since any page there may repeat them."""
    spelled = _letters(" ".join([unquote(reading.url), reading.title, *reading.breadcrumb]))
    return [sku for sku in reading.skus if _letters(sku) not in spelled]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _runs(text: str) -> set[str]:
    letters = _letters(text)
    return {letters[at : at + RUN] for at in range(len(letters) - RUN + 1)}


def _wording(text: str) -> str:
    return re.sub(r"\d+", "", text[:LONGEST_LINE])
