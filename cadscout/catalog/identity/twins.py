"""Finds the stored file that a newly signed address stands for."""

import re
from collections import defaultdict
from collections.abc import Iterable

from cadscout.pipelines.cad.formats import is_file_name, name_in
from cadscout.pipelines.signatures import blurred, steady

_PICKS_FILE = re.compile(r"=[^&#]|/\d+(?:/|\?|$)")


class Twins:
    def __init__(self, stored: Iterable[tuple[str, int]]) -> None:
        """`stored` has each file's address, and the number of the crawl that last wrote its row."""
        self._alike: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for url, crawl in stored:
            self._alike[blurred(url)].append((crawl, url))

    def of(self, url: str) -> list[str]:
        """The candidates, of the latest crawl that had any. The code in an address may be a file's id."""
        key = blurred(url)
        if not (alike := self._alike.get(key)) or not (is_file_name(name_in(url)) or _PICKS_FILE.search(key)):
            return []
        if signed := [entry for entry in alike if steady(entry[1]) == steady(url)]:
            return [max(signed)[1]]
        latest = max(alike)[0]
        return [twin for crawl, twin in alike if crawl == latest]
