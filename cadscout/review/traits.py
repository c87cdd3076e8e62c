"""What a page, a name or a snippet may have in common with others on its site."""

import re

from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.review.records import Traits

MOST_WORDS = 40
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d\u2e80-\u9fff]{2,}")
_DIGITS = re.compile(r"\d+")
_ENDING = re.compile(r"/index\.\w+$|/$")
_PARAMETER = re.compile(r"[?&]([^=&]+)")


def section_of(url: str) -> str:
    """The depth and the first folder."""
    folders = _segments(url)[1:-1]
    return f"{len(folders)}/{''.join(folders[:1])}"


def page_traits(reading: Reading) -> Traits:
    *folders, slug = _segments(reading.url)
    places = {one.place for one in reading.names + reading.snippets} | {one.place for one in reading.headings}
    return {
        "family": [f"{_DIGITS.sub('', '/'.join(folders[1:]))}?{'&'.join(_PARAMETER.findall(reading.url))}"],
        "section": [section_of(reading.url)],
        "template": [str(number) for number in reading.template],
        "layout": [str(place) for place in sorted(places)],
        "wording": _words(f"{slug} {reading.title}"),
    }


def name_traits(name: Candidate) -> Traits:
    return {"place": [str(name.place)], "wording": _words(name.text)}


def snippet_traits(snippet: Candidate) -> Traits:
    return {"place": [str(snippet.place)], "wording": _words(snippet.text)}


def _segments(url: str) -> list[str]:
    """The host first."""
    return _ENDING.sub("", url.partition("?")[0].partition("//")[2]).split("/")


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text[: 10 * MOST_WORDS].casefold())))[:MOST_WORDS]
