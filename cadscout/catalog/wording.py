"""Puts a change into words, a line for each thing that changed. The terminal, the feed and the app use it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import Any

import msgspec

from cadscout.catalog.identity import steady
from cadscout.catalog.identity.files import file_name, pair_files
from cadscout.database.records import Change
from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.urls import origin

BRIEF_LENGTH = 120
CONTEXT = 3
"""So many words that have not changed stand before and after those that have."""
MOST_LINES = 30
"""Of one field. The change itself still holds every value."""
LABELS = {
    "url": "address",
    "sku": "article number",
    "variant_skus": "variant number",
    "cad_portals": "CAD portal",
    "images": "picture",
    "cad_status": "CAD status",
    "size_mm": "size",
}
ACCESS = {
    "login": "needs a login",
    "form": "behind a form",
    "dead": "dead link",
    "disallowed": "forbidden to robots",
}
AGENTS = {"crawl": "crawl", "review": "reviewer", "settle": "settling again"}


def describe(change: Change) -> list[str]:
    """Such as "geir.dxf: open → dead link". A product that is new has no lines."""
    lines = [change.reason] if change.reason else []
    for name, sides in msgspec.to_builtins(change.fields).items():
        old, new = sides["old"], sides["new"]
        label = LABELS.get(name, name.replace("_", " "))
        own = list(_WORDINGS.get(name, _plain)(label, old, new)) or [f"{label}: rearranged"]
        more = len(own) - MOST_LINES
        lines += [*own[:MOST_LINES], f"… and {more:,} more"] if more > 1 else own
    return [" ".join(line.split()) for line in lines]


def author(change: Change) -> str:
    """Such as "crawl" or "reviewer anna"; empty for a change of a release that did not record it."""
    return " ".join(filter(None, [AGENTS.get(change.by or ""), change.reviewer]))


def in_full(change: Change) -> str:
    """The lines of `describe`, and who made the change."""
    return "\n".join(describe(change) + [f"by: {author(change)}"] * bool(change.by))


def _plain(label: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old or new, dict):
        yield from _entries(old or {}, new or {})
    elif isinstance(old or new, list):
        yield from _entries(*({f"{label} {entry}": "" for entry in side or ()} for side in (old, new)))
    elif old != new:
        yield f"{label}: {_contrast(old, new)}"


def _entries(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    """An entry without a value can only come or go."""
    for key in {**old, **new}:
        if old.get(key) or new.get(key):
            yield from _plain(key, old.get(key), new.get(key))
        elif (key in old) != (key in new):
            yield f"{key}: {'added' if key in new else 'removed'}"


def _address(label: str, old: str, new: str) -> Iterator[str]:
    shared = origin(old) if origin(old) == origin(new) else ""
    yield f"{label}: {old.removeprefix(shared)} → {new.removeprefix(shared)}"


def _addresses(label: str, old: list[str], new: list[str]) -> Iterator[str]:
    before, after = ({steady(url): url for url in side} for side in (old, new))
    differing = [(url, "removed") for key, url in before.items() if key not in after]
    differing += [(url, "added") for key, url in after.items() if key not in before]
    names = [name_in(url) for url, _ in differing]
    is_clear = all("." in name for name in names) and len(set(names)) == len(names)
    for name, (url, event) in zip(names, differing, strict=True):
        yield f"{label} {name if is_clear else url}: {event}"


def _documents(_: str, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Iterator[str]:
    for kind in dict.fromkeys(document["kind"] for document in old + new):
        yield from _addresses(kind, *([d["url"] for d in side if d["kind"] == kind] for side in (old, new)))


def _size(_: str, old: dict[str, Any] | None, new: dict[str, Any] | None) -> Iterator[str]:
    sides = ({k: f"{mm:,.10g} mm" for k, mm in (side or {}).items() if mm is not None} for side in (old, new))
    return _entries(*sides)


def _records(title: Callable[[dict[str, Any]], str]) -> Callable[[str, Any, Any], Iterator[str]]:
    def lines(_: str, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Iterator[str]:
        before, after = ({title(record): record for record in side} for side in (old, new))
        for key in {**before, **after}:
            if key in before and key in after:
                for name, value in after[key].items():
                    yield from (
                        f"{key}, {line}"
                        for line in _plain(LABELS.get(name, name), before[key].get(name), value)
                    )
            else:
                yield f"{key}: {'added' if key in after else 'removed'}"

    return lines


def _files(_: str, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Iterator[str]:
    pairs = pair_files(*(msgspec.convert(side, list[CadFile]) for side in (old, new)))
    events = [(file, ", ".join(_file_events(*pair))) for pair in pairs if (file := pair[1] or pair[0])]
    names = Counter(file_name(file) for file, _ in events)
    for file, event in events:
        name = file_name(file)
        yield f"{name if name and names[name] == 1 else file.member or file.url}: {event or 'moved'}"


def _file_events(old: CadFile | None, new: CadFile | None) -> Iterator[str]:
    if new is None:
        yield "removed"
        return
    if old is None:
        yield "added" + (f" ({ACCESS.get(new.access, new.access)})" if new.access != "open" else "")
        return
    # The name of a file behind a form is only a guess.
    is_named = all(file_name(file) and file.access != "form" for file in (old, new))
    if is_named and file_name(old) != file_name(new):
        yield f"renamed from {file_name(old)}"
    if old.access != new.access:
        yield " → ".join(ACCESS.get(file.access, file.access) for file in (old, new))
    if old.format != new.format:
        yield f"format {_contrast(old.format, new.format)}"
    elif old.version != new.version and ((old.version and new.version) or old.access == new.access):
        is_resized = old.size is not None and new.size is not None and old.size != new.size
        yield "new content" + (f" ({old.size:,} → {new.size:,} bytes)" if is_resized else "")


def _contrast(old: object, new: object) -> str:
    """Both values. Of long texts, only the words that differ, with a few on either side."""
    sides = [str(value or "").split() for value in (old, new)]
    if sides[0] == sides[1]:
        return "only its spacing changed"
    if max(len(" ".join(words)) for words in sides) <= BRIEF_LENGTH:
        return " → ".join(" ".join(words) or "none" for words in sides)
    # Languages that are written without spaces are compared letter by letter.
    gap = " " if max(map(len, sides[0] + sides[1])) <= BRIEF_LENGTH // 2 else ""
    sides = sides if gap else [list(" ".join(words)) for words in sides]
    head = _shared(*sides)
    tail = _shared(*(words[head:][::-1] for words in sides))
    start, spare = max(0, head - CONTEXT), max(0, tail - CONTEXT)
    texts = (gap.join(words[start : len(words) - spare]) for words in sides)
    return " → ".join(
        "…" * (start > 0) + text[:BRIEF_LENGTH] + "…" * (spare > 0 or len(text) > BRIEF_LENGTH) or "none"
        for text in texts
    )


def _shared(one: list[str], other: list[str]) -> int:
    """How many words the two have in common at their start."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


_WORDINGS: dict[str, Callable[[str, Any, Any], Iterator[str]]] = {
    "url": _address,
    "cad_files": _files,
    "images": _addresses,
    "cad_portals": _addresses,
    "documents": _documents,
    "size_mm": _size,
    "variants": _records(lambda variant: f"variant {variant['sku'] or variant['name']}"),
    "alternates": _records(lambda page: f"translation {page['language'] or page['url']}"),
}
