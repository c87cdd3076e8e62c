"""Respells the words of file names that mean what other words of the products' names mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, lru_cache
from typing import NamedTuple

from cadscout.classifiers.taxonomy.concepts import Concept, Mention, Sense
from cadscout.classifiers.taxonomy.english import concepts_of, english
from cadscout.classifiers.taxonomy.mentions import likeliest_languages, scan
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy
from cadscout.pipelines.cad.name_words import singular, without_umlaut_spelling
from cadscout.pipelines.wordlists import load_words


class _Phrase(NamedTuple):
    """How the products' names spell a concept."""

    concept: Concept
    words: tuple[str, ...]
    is_english: bool


class Translator:
    """Makes "table basse" a "coffee table", and "couch" a "sofa", if the products' names say so."""

    def __init__(self, names: Iterable[Sequence[str]], known: Set[str], file_words: Set[str]) -> None:
        self._known = known
        self._may_differ, self._phrases_for = cache(self._opens_new_phrase), cache(self._find_phrases)
        self._neighbours: defaultdict[_Phrase, set[str]] = defaultdict(set)
        for words in sorted(set(map(tuple, names))):
            for mention in _mentions(words):
                if not (sense := mention.senses[0]).is_doubtful:
                    own = tuple(map(singular, words[mention.start : mention.end]))
                    phrase = _Phrase(sense.concept, own, bool(sense.languages & ENGLISH))
                    self._neighbours[phrase].update(words[: mention.start], words[mention.end :])
        mentions = {word: _mentions((word,)) for word in file_words}
        self._in_files = {sense.concept for own in mentions.values() for one in own for sense in one.senses}
        # The files' language tells whether "stol" is a chair or a table, and whether "applique" is English.
        new = [one for word in sorted(filter(self._is_new, mentions)) for one in mentions[word]]
        self._languages = likeliest_languages(new) if new else ENGLISH

    def respell(self, words: list[str]) -> list[str]:
        if not self._neighbours or not any(map(self._may_differ, words, [*words[1:], ""])):
            return words
        respelt, done = [], 0
        for mention in _mentions(tuple(words)):
            own = words[mention.start : mention.end]
            if any(map(self._is_new, own)):
                ranked = sorted(self._spellings(mention.senses, own, set(words)), reverse=True)
                # Where two spellings fit as well, the names tell things apart that the taxonomy does not.
                best = {spelling for rank, spelling in ranked if rank == ranked[0][0]}
                respelt += [*words[done : mention.start], *(best.pop() if len(best) == 1 else own)]
                done = mention.end
        return respelt + words[done:]

    def _spellings(
        self, senses: Sequence[Sense], own: list[str], beside: Set[str]
    ) -> Iterator[tuple[tuple[int, ...], tuple[str, ...]]]:
        """What the names may call it, each with a rank. Names that have the file's other words come first."""
        for at, sense in enumerate(senses):
            is_spoken = bool(sense.languages & self._languages)
            is_english = bool(sense.languages & ENGLISH) and (self._languages == ENGLISH or not is_spoken)
            for phrase in self._phrases_for(sense.concept):
                shared, is_same = len(beside & self._neighbours[phrase]), phrase.concept is sense.concept
                if is_english and phrase.is_english and not (is_same and _are_synonyms(own, phrase)):
                    continue
                if shared or (is_same and not sense.is_doubtful):
                    yield (shared, is_spoken, is_same, -at), phrase.words

    def _find_phrases(self, concept: Concept) -> list[_Phrase]:
        """Its own, and those of near concepts that no file names: languages draw their borders apart."""
        return [
            phrase
            for phrase in self._neighbours
            if phrase.concept is concept
            or (phrase.concept not in self._in_files and _are_near(concept, phrase.concept))
        ]

    def _opens_new_phrase(self, word: str, following: str) -> bool:
        """A quick test that spares most file names the search for phrases."""
        senses, may_go_on = load_taxonomy().look_up(word) if word.isalpha() else ((), False)
        if self._is_new(word) and any(self._phrases_for(sense.concept) for sense in senses):
            return True
        is_new = may_go_on and following and (self._is_new(word) or self._is_new(following))
        return bool(is_new) and any(load_taxonomy().look_up(word + following))

    def _is_new(self, word: str) -> bool:
        return word.isalpha() and singular(word) not in self._known and word not in _numbers()


def _are_near(one: Concept, other: Concept) -> bool:
    return one.id in (other.parent, *other.related, *other.marks) or other.id in (one.parent, *one.related)


def _are_synonyms(words: list[str], phrase: _Phrase) -> bool:
    """A concept gathers near things, such as keyboards and servers. Only its label stands for them all."""
    is_label = phrase.concept.label in (" ".join(phrase.words), " ".join(map(singular, words)))
    return is_label and (len(words) == 1 or set(words).isdisjoint(phrase.words))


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


def is_finish(word: str) -> bool:
    concepts = concepts_of(word)
    return bool(concepts) and all(concept.group in ("material", "colour") for concept in concepts)
