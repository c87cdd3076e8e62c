"""Respells the words of file names that mean what other words of the products' names mean."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cache, lru_cache

from cadscout.classifiers.taxonomy.concepts import Mention, Sense
from cadscout.classifiers.taxonomy.english import concepts_of, english
from cadscout.classifiers.taxonomy.mentions import scan
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy
from cadscout.pipelines.cad.name_words import singular, without_umlaut_spelling
from cadscout.pipelines.wordlists import load_words


class Translator:
    """Makes "table basse" a "coffee table", and "couch" a "sofa", if the products' names say so."""

    def __init__(self, names: Iterable[Sequence[str]], known: Set[str]) -> None:
        self._known = known
        self._may_differ = cache(self._opens_new_phrase)
        spellings: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        self._in_english: set[str] = set()
        for words in set(map(tuple, names)):
            for mention in _mentions(words):
                if not mention.senses[0].is_doubtful:
                    spellings[mention.concept.id].add(
                        tuple(map(singular, words[mention.start : mention.end]))
                    )
                    self._in_english.update([mention.concept.id] * (mention.senses[0].languages & ENGLISH))
        # Where the names have two words for one concept, they tell things apart that the taxonomy does not.
        self._spoken = {concept: min(own) for concept, own in spellings.items() if len(own) == 1}

    def respell(self, words: list[str]) -> list[str]:
        if not self._spoken or not any(map(self._may_differ, words, [*words[1:], ""])):
            return words
        respelt, done = [], 0
        for mention in _mentions(tuple(words)):
            own = words[mention.start : mention.end]
            if any(map(self._is_new, own)):
                spoken = (self._spelling(sense, own) for sense in mention.senses if not sense.is_doubtful)
                respelt += [*words[done : mention.start], *next(filter(None, spoken), own)]
                done = mention.end
        return respelt + words[done:]

    def _opens_new_phrase(self, word: str, following: str) -> bool:
        """A quick test that spares most file names the search for phrases."""
        senses, may_go_on = load_taxonomy().look_up(word) if word.isalpha() else ((), False)
        if any(sense.concept.id in self._spoken for sense in senses) and self._is_new(word):
            return True
        is_new = may_go_on and following and (self._is_new(word) or self._is_new(following))
        return bool(is_new) and any(load_taxonomy().look_up(word + following))

    def _spelling(self, sense: Sense, words: list[str]) -> tuple[str, ...]:
        spoken = self._spoken.get(sense.concept.id, ())
        if not (sense.languages & ENGLISH and sense.concept.id in self._in_english):
            return spoken
        # A concept gathers near things, such as keyboards and servers. Only its label stands for them all.
        is_label = sense.concept.label in (" ".join(spoken), " ".join(map(singular, words)))
        return spoken if is_label and (len(words) == 1 or not set(words) & set(spoken)) else ()

    def _is_new(self, word: str) -> bool:
        return word.isalpha() and singular(word) not in self._known and word not in _numbers()


def _mentions(words: tuple[str, ...]) -> list[Mention]:
    """Of whole words and phrases. The parts of a compound are left to `in_english`."""
    found = [one for one in scan(words) if not one.is_partial and one.concept.group != "grammar"]
    starts = [one.start for one in found]
    return [one for one in found if starts.count(one.start) == 1]


@lru_cache(maxsize=1 << 14)
def in_english(word: str) -> tuple[str, ...]:
    """Digits for a number, and English for a foreign type. Any other word may be a model's name."""
    if digits := _numbers().get(word):
        return (digits,)
    for form in (word, without_umlaut_spelling(word)):
        if is_type(form):
            return tuple(map(singular, english(form)))
    return ()


@cache
def _numbers() -> dict[str, str]:
    return dict(line.split() for line in load_words("cadscout.pipelines.linking", "number_words.txt"))


def is_type(word: str) -> bool:
    return any(concept.group == "type" for concept in concepts_of(word))
