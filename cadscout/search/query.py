"""Reads a query as a type of product, its materials, colours, traits, sizes and formats, and other words."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.words import MAX_WORD_LENGTH, is_unspaced, pieces, runs
from cadscout.classifiers.taxonomy.concepts import LISTS, ORDINARY, QUALIFIES, Concept, Mention
from cadscout.classifiers.taxonomy.heads import Head, head_of, heads_of
from cadscout.classifiers.taxonomy.mentions import likeliest_languages, scan, settle
from cadscout.classifiers.taxonomy.table import ENGLISH
from cadscout.search.query_words import Phrase, format_phrases, phrases
from cadscout.search.size_queries import WantedSize, take_sizes
from cadscout.search.spelling import Beside

Respell = Callable[[str, list[Beside]], str | None]
"""Gives what a word is a typo of, if it is one, from the word and the phrases that it may be part of."""

LONGEST_PHRASE = 7
BESIDE = ((2, 0), (1, 1), (0, 2), (1, 0), (0, 1))
"""How many words before and after a typo may belong to its phrase."""
MAX_WORDS_RESPELT_IN_PHRASES = 12
"""Each attempt takes a millisecond, and a longer query is a pasted text."""


@dataclass(slots=True)
class WantedConcept:
    meanings: list[Concept]
    """Any of them will do: a "bank" is a bench in German and a sofa in Dutch."""
    words: list[str]
    is_sure: bool = True


@dataclass(slots=True)
class WantedFormat:
    formats: tuple[str, ...]
    """Formats, or one kind of file."""
    words: list[str]


@dataclass(slots=True)
class Query:
    type: WantedConcept | None = None
    concepts: list[WantedConcept] = field(default_factory=list)
    """Materials, colours, traits, and types that the thing has or is for."""
    sizes: list[WantedSize] = field(default_factory=list)
    formats: list[WantedFormat] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)


def read_query(text: str, respell: Respell) -> Query:
    rest, sizes = take_sizes(text)
    reader = _Reader(rest, Query(sizes=sizes))
    reader.correct(respell)
    return reader.read()


class _Reader:
    def __init__(self, text: str, query: Query) -> None:
        self._text, self._query = text, query
        self._words = pieces(text)
        self._taken: set[int] = set()
        self._mentions = scan(self._words)

    def correct(self, respell: Respell) -> None:
        """A word that means something alone is tried too, since "wal" in "wal lamp" is no Polish shaft."""
        mentions = self._mentions
        known = {at for one in mentions if one.end - one.start > 1 for at in range(one.start, one.end)}
        # A compound is trusted if it ends in a type, as "Gartenstuhl" does and "mattess" does not.
        known.update(end.start for start, end in pairwise(mentions) if start.start == end.start and end.type)
        for listed in (phrases("filler"), format_phrases()):
            known.update(at for places in self._listed(listed) for at in places)
        for at, word in enumerate(self._words):
            if at not in known and word.isalpha() and (spelling := respell(word, self._beside(at))):
                self._query.corrections[word] = self._words[at] = spelling
        if self._query.corrections:
            self._mentions = scan(self._words)

    def _beside(self, at: int) -> list[Beside]:
        words = self._words
        return [
            ("".join(words[at - before : at]), "".join(words[at + 1 : at + 1 + after]))
            for before, after in BESIDE
            if before <= at < len(words) - after and len(words) <= MAX_WORDS_RESPELT_IN_PHRASES
        ]

    def read(self) -> Query:
        query = self._query
        self._take_listed()
        mentions = self._meaningful([one for one in self._mentions if one.start not in self._taken])
        heads = self._heads(mentions)
        if heads:
            meanings = dict.fromkeys(concept for head in heads for concept in _types_of(head))
            words = [word for head in heads for word in self._words_of(head.mention)]
            is_doubtful = all(head.mention.type and head.mention.type.is_doubtful for head in heads)
            query.type = WantedConcept(list(meanings), words, not is_doubtful)
        said = {one for head in heads for one in (head.type.id, *head.type.marks)}
        for mention in mentions:
            self._take(mention, any(mention is head.mention for head in heads), said)
        query.words = list(dict.fromkeys(self._left_over()))
        if not (query.type or query.concepts or query.sizes or query.formats or query.words):
            # A query of nothing but filler may still be a name, such as "The Block".
            self._taken.clear()
            query.words = list(dict.fromkeys(self._left_over()))
        return query

    def _take_listed(self) -> None:
        """Formats and filler, but not inside a phrase such as "step stool", and what is not wanted."""
        inside = {at for one in self._mentions if _is_phrase(one) for at in range(one.start, one.end)}
        for places in self._listed(format_phrases()):
            if inside.isdisjoint(places):
                words = self._words[places.start : places.stop]
                self._query.formats.append(WantedFormat(format_phrases()[tuple(words)], words))
                self._taken.update(places)
        for places in self._listed(phrases("filler")):
            if not inside.issuperset(places) and not self._is_code(places.start):
                self._taken.update(set(places) - inside)
        for places in self._listed(phrases("without")):
            unwanted = [one for one in self._mentions if one.start == places.stop]
            if inside.isdisjoint(places) and unwanted and places.start:
                self._taken.update(range(places.start, unwanted[0].end))

    def _meaningful(self, mentions: list[Mention]) -> list[Mention]:
        """An English word is not taken for a foreign one, unless the other words are of that language."""
        languages = likeliest_languages(mentions, self._text, is_query=True)
        settle(mentions, languages)
        kept = []
        for mention in mentions:
            # "Kitchen" alone is a place rather than a kitchen unit.
            mention.senses = tuple(one for one in mention.senses if not one.is_doubtful) or mention.senses
            sense, typed = mention.senses[0], self._words_of(mention)
            if len(typed) == 1 and not sense.languages & ENGLISH and is_english(typed[0]):
                is_plain_type = sense.concept.group == "type" and not (
                    sense.is_doubtful or mention.is_partial
                )
                is_confirmed = not mention.is_foreign and (len(mentions) > 1 or not self._text.isascii())
                if not (is_confirmed or is_plain_type or sense.concept.group == "grammar"):
                    continue
            if sense.concept.id != ORDINARY:
                kept.append(mention)
        return kept

    def _heads(self, mentions: list[Mention]) -> list[Head]:
        """One, or those of "sofa or armchair". With no type before "for", the one after it counts."""
        head = head_of(mentions, self._words)
        if head is None:
            head = head_of([one for one in mentions if QUALIFIES not in one.concept.lineage], self._words)
        if head is None:
            return []
        links = {one.concept.id for one in mentions if one.concept.group == "grammar"}
        return heads_of(mentions, self._words) if links == {LISTS} else [head]

    def _take(self, mention: Mention, is_head: bool, said: Collection[str]) -> None:
        """`said` has the concepts that the type stands for already.

        A compound whose start is unknown also stays a word, so that products with that word come first.
        """
        concept = mention.concept
        is_name = concept.group == "grammar" and (mention.is_foreign or self._is_code(mention.start))
        if not (mention.is_partial or is_name):
            self._taken.update(range(mention.start, mention.end))
        meanings = [sense.concept for sense in mention.senses if sense.concept.group != "grammar"]
        if is_head:
            meanings = [one for one in meanings if one.group != "type" and concept.group == "type"]
        if meanings and concept.group != "grammar" and (is_head or concept.id not in said):
            self._query.concepts.append(WantedConcept(meanings, self._words_of(mention)))

    def _is_code(self, at: int) -> bool:
        """A letter beside a number, as in "A 100", is no article or pronoun."""
        return len(self._words[at]) == 1 and any(map(str.isdigit, self._words[at + 1 : at + 2]))

    def _listed(self, listed: Collection[Phrase]) -> Iterator[range]:
        """The places of the longest of those phrases."""
        at = 0
        while at < len(self._words):
            ends = range(min(len(self._words), at + LONGEST_PHRASE), at, -1)
            end = next((end for end in ends if tuple(self._words[at:end]) in listed), None)
            if end:
                yield range(at, end)
            at = end or at + 1

    def _words_of(self, mention: Mention) -> list[str]:
        return list(_joined(self._words[mention.start : mention.end]))

    def _left_over(self) -> Iterator[str]:
        for is_taken, places in groupby(range(len(self._words)), self._taken.__contains__):
            if not is_taken:
                yield from _joined([self._words[at] for at in places])


def _is_phrase(mention: Mention) -> bool:
    return mention.end - mention.start > 1 and mention.concept.group != "grammar"


def _types_of(head: Head) -> list[Concept]:
    """Its type, and what the word means in the query's other likely languages."""
    first, *others = (sense.concept for sense in head.mention.senses if sense.concept.group == "type")
    return [head.type, *(others if first is head.type else ())]


def _joined(own: list[str]) -> Iterator[str]:
    """As the index has them: without punctuation, and neighbouring characters in pairs where spaces lack."""
    for unspaced, run in groupby(own, is_unspaced):
        if unspaced:
            text = "".join(run)
            yield from [text[at : at + 2] for at in range(max(1, len(text) - 1))]
        else:
            yield from (word[:MAX_WORD_LENGTH] for word in run if runs(word))
