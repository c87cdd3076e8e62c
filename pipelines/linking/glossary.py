"""The English for words of other languages that file names use."""

from functools import cache

from cadscout.classifiers.core.folding import fold
from cadscout.pipelines.wordlists import load_words


@cache
def glossary() -> dict[str, tuple[str, ...]]:
    rows = (line.split() for line in load_words("cadscout.pipelines.linking", "glossary.txt"))
    known = {word: tuple(english) for word, *english in rows}
    spelt_out = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa"})
    return {
        fold(form): english for word, english in known.items() for form in (word, word.translate(spelt_out))
    }
