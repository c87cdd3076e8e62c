"""The listed companies and persons, split so that no name is on both sides in any spelling."""

import random
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from cadscout.classifiers.party.names import institution_words, name_words, without_legal_form
from cadscout.classifiers.training.corpus import Corpus

HELD_OUT_EVERY = 5
COMPOSED = 3000
DESIGN_COLLECTIONS = ("design_classics_it", "ikea_saudi", "natuzzi", "rochebobois")
"""They credit real designers and makers. None of their names is trained on."""
SHOPS = ("amazon_industrial", "amazon_office", "homedepot")
"""Their brands teach what a company's name looks like without a legal form."""
ARTICLES = ("La", "Le", "Les", "Il", "El", "De", "Het", "The")
# A collection may credit its own maker, whose name its own starts with.
_OWN_MAKERS = "|".join(collection.partition("_")[0] for collection in DESIGN_COLLECTIONS)
_NO_PERSON = re.compile(rf"(?i)studio|design|associa|architect|&|\bgrupp|{_OWN_MAKERS}")


@dataclass(slots=True, frozen=True)
class LabelledParty:
    name: str
    is_company: bool


def _key(name: str) -> str:
    return " ".join(name_words(without_legal_form(name)))


def _distinct(names: Iterable[str], is_company: bool) -> list[LabelledParty]:
    return [LabelledParty(name, is_company) for name in dict.fromkeys(map(str.strip, names)) if _key(name)]


def real(corpus: Corpus) -> list[LabelledParty]:
    """Designers who are persons and have more than one name, and makers that are not also designers."""
    rows = [row for name in DESIGN_COLLECTIONS for row in corpus.products.get(name, [])]
    credited = [name for row in rows for name in re.split("[,/]", row.get("designer") or "")]
    persons = _distinct(
        (name for name in credited if " " in name.strip() and not _NO_PERSON.search(name)), False
    )
    known = {person.name for person in persons}
    return persons + _distinct(
        (row["brand"] for row in rows if row.get("brand", "") not in {"", *known}), True
    )


def split(examples: Sequence[LabelledParty]) -> tuple[list[LabelledParty], list[LabelledParty]]:
    """Split the names into four fifths to train on and a fifth to measure on."""
    held = [zlib.crc32(_key(example.name).encode()) % HELD_OUT_EVERY == 0 for example in examples]
    train, test = (
        [one for one, is_held in zip(examples, held, strict=True) if is_held == side] for side in (0, 1)
    )
    return train, test


def listed(corpus: Corpus) -> tuple[list[LabelledParty], list[LabelledParty]]:
    """The lists without the real designers and makers; the shops' brands join the training side."""
    taken = {_key(example.name) for example in real(corpus)}
    names = _distinct(corpus.words("companies"), True) + _distinct(corpus.words("persons"), False)
    train, test = split([example for example in names if _key(example.name) not in taken])
    taken |= {_key(example.name) for example in test}
    brands = (row.get("brand") or "" for name in SHOPS for row in corpus.products.get(name, []))
    return train + [example for example in _distinct(brands, True) if _key(example.name) not in taken], test


def composed(examples: Sequence[LabelledParty]) -> list[LabelledParty]:
    """Kinds of name that the lists lack: firms named after their founders, and persons from elsewhere."""
    draw = random.Random(0)
    persons = [words for one in examples if not one.is_company and len(words := one.name.split()) == 2]
    lines = files(__package__).joinpath("given_names.txt").read_text("utf-8").splitlines()
    written = [name for line in lines if not line.startswith("#") for name in line.split()]
    odd = [one.name for one in examples if one.is_company and one.name.isalpha() and one.name.istitle()]
    made = []
    for first, last in draw.sample(persons, min(len(persons), COMPOSED)):
        trade, (given, family) = draw.choice(institution_words()).title(), draw.choice(persons)
        firms = [f"{trade} {last}", f"{last} {trade}", f"{first} {last} {trade}", f"{last} & {family}"]
        people = [f"{first} {given} {last}", f"{first} {family} {last}", f"{draw.choice(written)} {last}"]
        people += [f"{draw.choice([first, *draw.sample(written, 1)])} {draw.choice(odd or [last])}"]
        firms += [f"{draw.choice(ARTICLES)} {draw.choice(odd or [last])}"]
        made += [LabelledParty(draw.choice(firms), True), LabelledParty(draw.choice(people), False)]
    return made


def as_credited(examples: Sequence[LabelledParty]) -> list[LabelledParty]:
    """With the spellings that credits use: no legal form, and now and then an initial for a first name."""
    more = [
        LabelledParty(without_legal_form(example.name), True) for example in examples if example.is_company
    ]
    parts = [example.name.partition(" ") for example in examples if not example.is_company]
    more += [LabelledParty(f"{first[0]}. {rest}", False) for first, _, rest in parts[::6] if rest]
    return list(dict.fromkeys([*examples, *more]))
