"""What people cut from names and snippets is cut from the site's other ones too."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from cadscout.pipelines.extract.records import Candidate
from cadscout.review.records import Decision

SHORTEST_CUT = 20
"""Characters of a snippet's cut end that are no coincidence when they turn up again."""
FEWEST_NAME_CUTS = 2
"""The end of one name may be a word like "Chair"; it takes two to make a habit."""


def cut_ends(decision: Decision) -> list[str]:
    """What a correction took off the start and the end of the text."""
    before, found, after = decision.text.partition(decision.value) if decision.value else ("", "", "")
    return [end for end in (before, after) if found and end]


class Trims:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        cuts = {"name": Counter[str](), "snippet": Counter[str]()}
        kept: dict[str, list[str]] = {"name": [], "snippet": []}
        self._judged = set()
        for decision in decisions:
            if decision.kind in cuts:
                self._judged.add(decision.text)
                if decision.value:
                    kept[decision.kind].append(decision.value)
                    cuts[decision.kind].update(cut_ends(decision))
        self._name_cuts = _unopposed(
            (cut for cut, count in cuts["name"].items() if count >= FEWEST_NAME_CUTS), kept["name"]
        )
        self._snippet_cuts = _unopposed(
            (cut.strip() for cut in cuts["snippet"] if len(cut.strip()) >= SHORTEST_CUT), kept["snippet"]
        )

    def names(self, names: list[Candidate]) -> list[Candidate]:
        return [self._trimmed(name, self._name_cuts) for name in names] if self._name_cuts else names

    def snippets(self, snippets: list[Candidate]) -> list[Candidate]:
        return (
            [self._trimmed(one, self._snippet_cuts) for one in snippets] if self._snippet_cuts else snippets
        )

    def _trimmed(self, candidate: Candidate, cuts: tuple[str, ...]) -> Candidate:
        text = candidate.text
        # A decision finds its candidate by the text, so a judged one stays as it is.
        if text in self._judged or not (text.startswith(cuts) or text.endswith(cuts)):
            return candidate
        for cut in cuts:
            text = text.removeprefix(cut).removesuffix(cut).strip() or text
        return replace(candidate, text=text)


def _unopposed(cuts: Iterable[str], kept: list[str]) -> tuple[str, ...]:
    """Those that no decision has left standing, the longest first."""
    everything = "\0".join(kept)
    return tuple(sorted({cut for cut in cuts if cut not in everything}, key=lambda cut: (-len(cut), cut)))
