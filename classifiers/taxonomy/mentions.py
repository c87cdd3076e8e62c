"""Finds the taxonomy's phrases in a text, and settles what each means by the text's language."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from cadscout.classifiers.core.words import is_unspaced, pieces
from cadscout.classifiers.taxonomy.concepts import LISTS, ORDINARY, Mention, Sense
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy

MIN_PART = 3
"""Of a compound, and of a word that is written apart, as in "book case"."""
MIN_END_ALONE, MIN_COMPOUND_ALONE = 4, 8
"""A compound whose start is unknown needs so many letters in its end and in all."""
MAX_COMPOUND = 40
LINKING_LETTERS = ("", "s", "n", "en", "e")
TYPE_VOTE, OTHER_VOTE, INFLECTED_SHARE = 2.0, 1.0, 0.8
GIVEN_VOTE, LETTER_VOTE = 2.5, 1.5
"""For the language that the page declares, and for one that the text has a special letter of."""

_Part = tuple[tuple[Sense, ...], bool]
"""The senses of one part of a word, and whether what stands before it in the word is unknown."""


def find_mentions(text: str, language: str | None = None) -> list[Mention]:
    """In the order of the text, punctuation included. `language` is that of the page, such as "de-CH"."""
    found = scan(pieces(text))
    settle(found, likeliest_languages(found, text, language))
    return found


def scan(words: Sequence[str]) -> list[Mention]:
    """The longest phrase at each place, with its senses in every language."""
    found, resume = [], 0
    for at, word in enumerate(words):
        if at < resume:
            continue
        parts, may_go_on = _read_word(word)
        longest = _longest_phrase(words, at, len(words)) if may_go_on else None
        # English puts the head last, so a "corner sofa bed" is a sofa bed, and no bed for a corner sofa.
        if (
            longest
            and _is_english_type(longest)
            and _is_english_type(_longest_phrase(words, longest.end - 1, len(words)))
        ):
            longest = _longest_phrase(words, at, longest.end - 1)
        if longest:
            found.append(longest)
            resume = longest.end
        else:
            for senses, is_partial in parts:
                found.append(Mention(at, at + 1, senses, False, is_partial))
    return found


def _longest_phrase(words: Sequence[str], at: int, limit: int) -> Mention | None:
    """Of two words or more, ending at `limit` at the latest."""
    look_up, phrase, longest = load_taxonomy().look_up, words[at], None
    for end in range(at + 2, limit + 1):
        if words[end - 1] == "/":
            continue
        phrase += words[end - 1]
        senses, may_go_on = look_up(phrase)
        if senses and "/" in words[at:end]:
            # "Sit/stand" is one trait, but "sofas / beds" are two types.
            senses = tuple(sense for sense in senses if sense.concept.group == "trait")
        if senses and min(map(len, words[at:end])) < MIN_PART:
            senses = tuple(sense for sense in senses if not sense.is_one_word)
        if senses:
            longest = Mention(at, end, senses)
        if not may_go_on:
            break
    return longest


def _is_english_type(mention: Mention | None) -> bool:
    return bool(mention and mention.concept.group == "type" and mention.senses[0].languages & ENGLISH)


def likeliest_languages(
    mentions: Sequence[Mention], text: str = "", language: str | None = None, is_query: bool = False
) -> int:
    """The bits of the languages that the most speaks for. A query is meant to name something."""
    votes: dict[int, float] = defaultdict(float)
    for mention in mentions:
        for bit, vote in _votes(mention.senses, is_query, mention.is_partial):
            votes[bit] += vote
    if language and (given := language_bit(language)):
        votes[given] += GIVEN_VOTE
    if not text.isascii():
        letters = set(text.lower())
        for at, known in enumerate(load_taxonomy().languages):
            votes[1 << at] += LETTER_VOTE * (not letters.isdisjoint(known.letters))
    most = max(votes.values(), default=0)
    best = sum(bit for bit, vote in votes.items() if vote == most)
    return ENGLISH if best & ENGLISH else best


def language_bit(language: str) -> int:
    """Zero for a language that the taxonomy lacks."""
    code = language[:3].lower().rstrip("-_")
    return load_taxonomy().bits.get({"nb": "no", "nn": "no"}.get(code, code), 0)


def settle(mentions: Sequence[Mention], languages: int) -> None:
    """Keep each phrase's senses in those languages, or else in English, which every market borrows from."""
    for mention in mentions:
        own = _in_languages(mention.senses, languages)
        mention.is_foreign = not own and (mention.is_partial or not mention.senses[0].is_distinct)
        mention.senses = own or mention.senses


@lru_cache(1 << 14)
def _in_languages(senses: tuple[Sense, ...], languages: int) -> tuple[Sense, ...]:
    for wanted in (languages, ENGLISH):
        if own := tuple(
            one._replace(languages=one.languages & wanted) for one in senses if one.languages & wanted
        ):
            return own
    return ()


@lru_cache(1 << 14)
def _votes(senses: tuple[Sense, ...], is_query: bool, is_partial: bool) -> list[tuple[int, float]]:
    votes: dict[int, float] = {}
    for sense in senses:
        is_weighty = sense.concept.group == "type" or (sense.concept.id == ORDINARY and not is_query)
        vote = (
            TYPE_VOTE if is_weighty and (sense.languages & ENGLISH or not sense.is_doubtful) else OTHER_VOTE
        )
        vote *= INFLECTED_SHARE if sense.is_inflected and not sense.languages & ENGLISH else 1
        for at in range(sense.languages.bit_length()):
            if sense.languages >> at & 1:
                votes[1 << at] = max(vote, votes.get(1 << at, 0))
    return [(bit, vote / (1 + is_partial)) for bit, vote in votes.items()]


@lru_cache(1 << 16)
def _read_word(word: str) -> tuple[tuple[_Part, ...], bool]:
    """Its parts that have a meaning, and whether a longer phrase starts with it."""
    if not (word[0].isalnum() or is_unspaced(word)):
        return ((_punctuation(), False),), False
    senses, may_go_on = load_taxonomy().look_up(word)
    return (((senses, False),) if senses else _compound(word)), may_go_on


def _compound(word: str) -> tuple[_Part, ...]:
    """The longest known end of a word such as "Gartenstuhl", after its start if that is known too."""
    taxonomy = load_taxonomy()
    for cut in range(MIN_PART, len(word) - MIN_PART + 1) if len(word) <= MAX_COMPOUND else ():
        if not (end := _compounding(taxonomy.look_up(word[cut:])[0], taxonomy.compounding)):
            continue
        if end[0].concept.id == ORDINARY:
            break
        languages = sum({1 << at for one in end for at in range(32) if one.languages >> at & 1})
        for link in LINKING_LETTERS:
            start = word[:cut].removesuffix(link)
            if len(start) >= MIN_PART and (known := _compounding(taxonomy.look_up(start)[0], languages)):
                return (known, False), (end, False)
        if (
            len(word) - cut >= MIN_END_ALONE
            and len(word) >= MIN_COMPOUND_ALONE
            and end[0].concept.group != "trait"
        ):
            return ((end, True),)
    return ()


def _compounding(senses: tuple[Sense, ...], languages: int) -> tuple[Sense, ...]:
    return tuple(
        sense._replace(languages=sense.languages & languages)
        for sense in senses
        if sense.languages & languages and (sense.concept.group != "grammar" or sense.concept.id == ORDINARY)
    )


@cache
def _punctuation() -> tuple[Sense, ...]:
    """It ends a phrase as "and" does, in no language."""
    return (Sense(load_taxonomy().concepts[LISTS], 0, False, False, True, True),)
