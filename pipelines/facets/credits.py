"""Reads credits such as "Design: Ines Varga for Nord", and tells the designer from the brand."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from cadscout.classifiers.core.folding import fold
from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.listings import trait
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.party.model import load_party
from cadscout.classifiers.party.names import legal_forms, name_words
from cadscout.pipelines.facets.cues import MAX_LINE, by_first_word, phrases, roles

MOST_WORDS = 6
"""Of one party's name."""
MOST_PARTIES = 8
PROSE_CHARACTERS = 1500

_PIECE = re.compile(r"[^\W_](?:[\w'’.&+-]*[\w.])?|\S")
_YEAR = re.compile(r"(?:1[89]|20)\d\d\b")
_LIST_MARKS = frozenset(",/")


@dataclass(slots=True, frozen=True)
class Credit:
    role: str
    """What the cue announces: `designer`, `brand` or `either`."""
    parties: tuple[str, ...]
    text: str
    """The parties as written, with what joins them."""
    client: str | None
    """For whom it was designed."""
    is_explicit: bool
    """Not so "Design Ines Varga", which is built like "Design Award"."""
    start: int
    end: int


class _Line:
    """A text as words and marks."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.pieces = list(_PIECE.finditer(text))
        self.lower = [piece[0].lower() for piece in self.pieces]

    def credit_at(self, at: int, labelled: bool) -> Credit | None:
        """With `labelled`, whatever follows is the value, so it may be in lower case."""
        cue = next(
            (c for c in by_first_word().get(self.lower[at], ()) if self.lower[at : at + len(c)] == c), None
        )
        if not cue:
            return None
        first = at + len(cue)
        has_mark = self.lower[first : first + 1] in ([":"], ["："])
        first += has_mark or self.lower[first : first + 1] in (["-"], ["–"], ["|"], ["/"])
        role = roles()[" ".join(cue)]
        spans = self._parties(self._after_introduction(first), any_case=labelled and has_mark)
        if not spans or (role == "brand" and len(cue) == 1 and not has_mark):
            return None
        end, client = spans[-1][1], None
        if self._is(end, "client") and (clients := self._parties(end + 1, any_case=False)):
            client, end = self._between(*clients[0]), clients[0][1]
        parties = tuple(self._between(*span) for span in spans)
        text = self._between(spans[0][0], spans[-1][1])
        is_explicit = has_mark or len(cue) > 1 or role == "either"
        return Credit(
            role, parties, text, client, is_explicit, self.pieces[at].start(), self.pieces[end - 1].end()
        )

    def _after_introduction(self, first: int) -> int:
        """Past words such as "the Copenhagen-based design duo" and "Danish architect"."""
        start, has_origin = first, False
        for at in range(first, min(len(self.pieces), first + MOST_WORDS)):
            word = self.pieces[at][0]
            if not word[0].isalpha() or self._is(at, "joint") or self._is(at, "client"):
                break
            is_role = word.islower() and (self._is(at, "role") or (start > first and self._is(at, "studio")))
            if self.lower[at].endswith(tuple(phrases("origin"))) or is_role:
                start, has_origin = at + 1, has_origin or not is_role
            elif start > first or self._ends_sentence(at):
                break
        leads_to_name = start < len(self.pieces) and self.pieces[start][0][0].isupper()
        return start if has_origin or leads_to_name else first

    def _is(self, at: int, kind: str) -> bool:
        return at < len(self.lower) and self.lower[at] in phrases(kind)

    def _between(self, first: int, end: int) -> str:
        text = self.text[self.pieces[first].start() : self.pieces[end - 1].end()]
        return text.removesuffix(".") if self._ends_sentence(end - 1) else text

    def _ends_sentence(self, at: int) -> bool:
        word = self.lower[at]
        return (
            word.endswith(".") and word.count(".") == 1 and len(word) > 3 and word[:-1] not in legal_forms()
        )

    def _parties(self, first: int, any_case: bool) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        while len(spans) < MOST_PARTIES and (end := self._party_end(first, any_case and not spans)) > first:
            spans.append((first, end))
            is_listed = end < len(self.lower) and self.lower[end] in _LIST_MARKS
            if self._ends_sentence(end - 1) or not (is_listed or self._is(end, "joint")):
                break
            first = end + 1 + (is_listed and self._is(end + 1, "joint"))
        return spans

    def _party_end(self, first: int, any_case: bool) -> int:
        end = first
        for at in range(first, min(len(self.pieces), first + MOST_WORDS + 1)):
            word = self.pieces[at][0]
            if at > first and (self._is(at, "client") or self._is(at, "joint") or _YEAR.match(word)):
                break
            if at > first and self.lower[at + 1 : at + 2] == [":"]:
                break
            if (
                word[0].isupper()
                or (any_case and word[0].isalpha())
                or (at > first and self._is(at, "studio"))
            ):
                end = at + 1
                if self._ends_sentence(at):
                    break
            elif not (self._is(at, "particle") and at > first) and not (
                at == first and self._is(at, "studio")
            ):
                break
        return end if end - first <= MOST_WORDS else first


@lru_cache(1 << 12)
def in_line(text: str) -> Credit | None:
    """The credit with which a line of its own starts."""
    line = _Line(text[:MAX_LINE])
    return line.credit_at(0, labelled=True) if line.pieces else None


def in_attributes(attributes: Mapping[str, str]) -> Iterator[Credit]:
    lines = (f"{label}: {value}" for label, value in attributes.items() if label.lower() in roles())
    return filter(None, map(in_line, lines))


def in_name(name: str) -> Credit | None:
    """The first credit after the name's first word."""
    if by_first_word().keys().isdisjoint(name.lower().replace(":", " ").replace("(", " ").split()[1:]):
        return None
    line = _Line(name)
    for at in range(1, len(line.pieces)):
        if credit := line.credit_at(at, labelled=False):
            cue, is_set_off = line.pieces[at][0], not line.lower[at - 1][0].isalnum()
            # Without this, a "Design Sofa Alva" and a "Spot PAR LED" would lose their names.
            is_word = credit.role != "either" or cue.islower() or cue.lower() == "by"
            if is_set_off or (credit.is_explicit and is_word):
                return credit
    return None


@cache
def _prose_cues() -> list[str]:
    """In running text, only cues that cannot be anything else."""
    return [phrase + ("" if " " in phrase else ":") for phrase in sorted(phrases("designer"))]


@cache
def _prose_pattern() -> re.Pattern[str]:
    stems = sorted({cue[:5] for cue in _prose_cues()})
    return re.compile("|".join(map(re.escape, stems)))


def in_prose(text: str) -> Iterator[Credit]:
    text = text[:PROSE_CHARACTERS]
    lower, cues = text.lower(), tuple(_prose_cues())
    if len(lower) != len(text):
        return
    for stem in _prose_pattern().finditer(lower):
        at = stem.start()
        if lower.startswith(cues, at) and not lower[at - 1 : at].isalpha():
            line = _Line(text[at : at + MAX_LINE].partition("\n")[0])
            if credit := line.credit_at(0, labelled=False):
                yield credit


def key(name: str) -> str:
    """Equal for spellings of one party: "Nord", "NORD GmbH"."""
    return "".join(word for word in name_words(name) if word not in legal_forms()) or fold(name)


class Parties:
    """What is known of some names, worked out in one batch."""

    def __init__(self, names: Iterable[str]) -> None:
        distinct = list(dict.fromkeys(names))
        self._company: dict[str, float] = {}
        self._proper: dict[str, float] = {}
        if distinct:
            self._company = dict(zip(distinct, load_party().probabilities(distinct).tolist(), strict=True))
            tokens, lexicon = Tokens(distinct), load_lexicon()
            described = lexicon.describe(lexicon.locate(tokens))
            is_common = (trait(described, "capitalised") < 0) | (trait(described, "product_type") > 0)
            # German nouns have capitals too, so one well-known word alone is taken for no name.
            is_known = trait(described, "common") + trait(described, "common_capitalised") > 0
            is_common |= is_known & (tokens.counts == 1).take(tokens.owners)
            proper, words = (
                tokens.totals(chosen.astype("f4")) for chosen in (tokens.is_word & ~is_common, tokens.is_word)
            )
            self._proper = dict(zip(distinct, (proper / words.clip(1)).tolist(), strict=True))

    def is_person(self, name: str) -> bool:
        return self._company[name] < 0.5 and " " in name.replace(".", " ").strip() and self._proper[name] > 0

    def is_studio(self, name: str) -> bool:
        words = name.lower().split()
        return len(words) > 1 and not phrases("studio").isdisjoint(words)

    def is_proper(self, name: str) -> bool:
        """None of its words is a common one."""
        return self._proper[name] == 1

    def is_party(self, name: str) -> bool:
        """Not so the value in "Design: Modern", or the end of "Side by Side"."""
        has_form = not legal_forms().keys().isdisjoint(name_words(name)[1:])
        return self._proper[name] > 0 or has_form or self.is_studio(name)
