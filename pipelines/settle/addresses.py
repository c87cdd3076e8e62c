"""What an address says about its page: its folder, its own part, its language."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from cadscout.pipelines.wordlists import load_words

_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cfm)$", re.IGNORECASE)
_LOCALE = re.compile(r"([a-z]{2,8})(?:[-_]([a-z]{2}|hans|hant))?")
_LOCALE_SUFFIX = re.compile(r"(.+)[-_.]([a-z]{2,3})")
_LANGUAGE_PARAMETER = re.compile(r"(?:l|hl|lng|lang\w*|locale|sprache)=(.*)", re.IGNORECASE)
LOCALE_DEPTH = 2
"""A language folder is among the first of a path, as in /ch/de/ or /shop/en/."""


class Address(NamedTuple):
    """A URL less what does not tell pages apart: scheme, `www.`, index file, extension, last slash."""

    host: str
    segments: tuple[str, ...]
    parameters: tuple[str, ...]

    @classmethod
    def parse(cls, url: str) -> "Address":
        path, _, query = url.partition("//")[2].partition("?")
        host, *segments = _ENDING.sub("", path.lower()).split("/")
        parameters = sorted(query.split("&")) if query else ()
        return cls(host.removeprefix("www."), tuple(filter(None, segments)), tuple(parameters))

    @property
    def slug(self) -> tuple[str, ...]:
        """The part that stays when one page is filed under several folders."""
        return (*self.segments[-1:], *self.parameters)

    @property
    def parent(self) -> "Address":
        return Address(self.host, self.segments if self.parameters else self.segments[:-1], ())

    @property
    def is_home(self) -> bool:
        return len(self.segments) <= LOCALE_DEPTH and not self.delocalised()[0].slug

    def delocalised(self) -> tuple["Address", str]:
        """The address without its marks of language or market, and those marks."""
        label, _, domain = self.host.partition(".")
        marks = [label] if _is_locale(label) else []
        host = domain if marks else self.host
        segments, parameters = list[str](), list[str]()
        for depth, segment in enumerate(self.segments):
            (marks if depth < LOCALE_DEPTH and _is_locale(segment) else segments).append(segment)
        if segments and (suffix := _LOCALE_SUFFIX.fullmatch(segments[-1])) and _languages().get(suffix[2]):
            segments[-1] = suffix[1]
            marks.append(f"_{suffix[2]}")
        for parameter in self.parameters:
            if named := _LANGUAGE_PARAMETER.fullmatch(parameter):
                marks.append(named[1].lower())
            else:
                parameters.append(parameter)
        return Address(host, tuple(segments), tuple(parameters)), "/".join(marks)


def marked_language(marks: str) -> str | None:
    """The language that the marks of `Address.delocalised` stand for: de for /ch/de/ and for /de-ch/."""
    named = (_languages().get(re.split(r"[-_]", mark.lstrip("_"))[0]) for mark in reversed(marks.split("/")))
    return next(filter(None, named), None)


@lru_cache(maxsize=1 << 10)
def _is_locale(text: str) -> bool:
    match = _LOCALE.fullmatch(text)
    return match is not None and match[1] in _languages()


@cache
def _languages() -> dict[str, str]:
    entries = (entry.partition(" ") for entry in load_words("cadscout.pipelines", "locales.txt"))
    return {mark: language for mark, _, language in entries}
