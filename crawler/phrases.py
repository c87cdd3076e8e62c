"""The phrases by which a notice, a fault or a missing page gives itself away."""

import re
from functools import cache

from cadscout.pipelines.wordlists import load_words

QUOTED = 80
"""So many characters of a notice are quoted in a report."""


def says(phrases: str, text: str) -> bool:
    """Whether the text has one of the patterns in the data file `phrases`."""
    return bool(_pattern(phrases).search(text.lower().replace("’", "'")))


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    names = (phrases, "challenges.txt") if phrases == "notices.txt" else (phrases,)
    return re.compile("|".join(line for name in names for line in load_words("cadscout.crawler", name)))
