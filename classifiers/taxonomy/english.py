"""What single words mean, for callers that compare names word by word."""

from functools import lru_cache

from cadscout.classifiers.taxonomy.concepts import Concept
from cadscout.classifiers.taxonomy.mentions import scan
from cadscout.classifiers.taxonomy.table import ENGLISH


@lru_cache(1 << 14)
def concepts_of(word: str) -> tuple[Concept, ...]:
    """What a folded word most likely names. A compound such as "holzstuhl" names two things."""
    mentions = [one for one in scan([word]) if not one.is_partial] if word else []
    return tuple(one.concept for one in mentions if one.concept.group != "grammar")


@lru_cache(1 << 14)
def english(word: str) -> tuple[str, ...]:
    """The English words for a folded word of another language, or none: "wandleuchte" gives wall, lamp."""
    senses = [one.senses[0] for one in scan([word]) if not one.is_partial] if word else []
    if any(one.languages & ENGLISH or one.is_doubtful or one.concept.group == "grammar" for one in senses):
        return ()
    return tuple(part for sense in senses for part in sense.concept.label.split())
