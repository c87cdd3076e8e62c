"""Repeats a corrected name or article number on the siblings of its page.

Each text of the page that holds the right value is a witness. The recipe that reads a witness best is
chosen on a sample of the site's products, and on every sibling the witnesses then vote.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cadscout.pipelines.settle.columns import plain
from cadscout.review.teaching.recipes import Recipe, ValueField, is_like, recipes_for
from cadscout.review.teaching.spots import PageTexts

SIBLING = 0.2
"""Pages are siblings if their layouts resemble each other this much."""
MOST_SIBLINGS = 60
WIDESPREAD = 0.6
"""A cut that nothing marks needs a second decision, or must fit this share of the siblings."""
VARIED = 0.6
"""What a recipe reads must tell apart this share of the siblings that their names do."""
REPEATED = (3, 0.25)
"""A text on so many of the sampled siblings, and on more than this share, is the template's."""
MOST_LESSONS = 20
"""Of a site's corrections, and of its confirmations, only so many of the latest are passed on."""
FEWEST_DROPS = 3
"""A place holds no article numbers once so many from there were dropped, and none was kept."""


@dataclass(slots=True)
class Correction:
    """What a person said of one page. Where both values are the same, it is a confirmation."""

    page: PageTexts
    old: str
    new: str

    @property
    def frame(self) -> tuple[str, str] | None:
        """The words that it put before and after the old value, if it did no more than that."""
        before, old, after = self.new.partition(self.old or "\n")
        return (before, after) if old and before + after else None


@dataclass(slots=True)
class Witness:
    recipe: Recipe
    repeated: set[str]
    opponents: list[PageTexts]
    """Decided pages on which the recipe reads something else than was decided."""
    is_seconded: bool
    """Whether it reads what was decided on another corrected page."""


@dataclass(slots=True)
class Proposal:
    """What one correction suggests for one sibling."""

    correction: Correction
    nearness: float
    votes: Counter[str]
    spellings: dict[str, str]
    page: PageTexts
    mistakes: list[Recipe]
    """These read what stands where the corrected page had the wrong value."""
    is_seconded: bool = False


class ValueLesson:
    def __init__(
        self,
        field: ValueField,
        correction: Correction,
        options: list[list[Recipe]],
        others: Sequence[Correction],
        sample: Sequence[PageTexts],
    ) -> None:
        self._field, self._correction, self._others = field, correction, others
        page = correction.page
        others_alike = (one for one in sample if one.reading.url != page.reading.url)
        nearest = sorted(others_alike, key=lambda one: -one.resemblance(page))[:MOST_SIBLINGS]
        self._siblings = [one for one in nearest if one.resemblance(page) >= SIBLING]
        self.witnesses = list(filter(None, map(self._best, options)))
        self._mistakes = _mistakes(field, correction)

    def propose(self, page: PageTexts) -> Proposal | None:
        correction = self._correction
        nearness = page.resemblance(correction.page)
        proposal = Proposal(correction, nearness, Counter(), {}, page, self._mistakes)
        for witness in self.witnesses if nearness >= SIBLING else ():
            value = self._read(witness.recipe, page)
            is_opposed = any(page.resemblance(other) >= nearness for other in witness.opponents)
            if value and not is_opposed and plain(value) not in witness.repeated:
                proposal.votes[plain(value)] += 1
                proposal.spellings.setdefault(plain(value), value)
                proposal.is_seconded |= witness.is_seconded
        return proposal if proposal.votes else None

    def _read(self, recipe: Recipe, page: PageTexts) -> str | None:
        value = recipe.read(page)
        return value if value and is_like(self._field, value, self._correction.new) else None

    def _best(self, recipes: list[Recipe]) -> Witness | None:
        judged = filter(None, map(self._judge, recipes))
        return max(judged, key=lambda pair: pair[0], default=(None, None))[1]

    def _judge(self, recipe: Recipe) -> tuple[tuple[float, ...], Witness] | None:
        """The recipe's merit, or None if what it reads on the siblings is no name or number."""
        decided = [(one, value) for one in self._others if (value := self._read(recipe, one.page))]
        opponents = [one.page for one, value in decided if plain(value) != plain(one.new)]
        is_seconded = any(plain(value) == plain(one.new) != plain(one.old) for one, value in decided)
        read = [(page, value) for page in self._siblings if (value := self._read(recipe, page))]
        if not (recipe.is_anchored or is_seconded or len(read) >= WIDESPREAD * len(self._siblings)):
            return None
        if self._field == "sku" and not self._correction.old and not is_seconded:
            # Where the models found a number, a recipe that only fills gaps should find the same.
            found = [plain(value) == plain(page.reading.skus[0]) for page, value in read if page.reading.skus]
            if 2 * sum(found) < len(found) - sum(found) > len(read) / 2:
                return None
        counts, (fewest, share) = Counter(plain(value) for _, value in read), REPEATED
        repeated = {text for text, count in counts.items() if count >= fewest and count > share * len(read)}
        if len(counts.keys() - repeated) < max(VARIED * len({page.name for page, _ in read}), 1):
            return None
        merit = sum((1 + self._is_attested(page, value)) / counts[plain(value)] for page, value in read)
        return (-len(opponents), round(merit, 6)), Witness(recipe, repeated, opponents, is_seconded)

    def _is_attested(self, page: PageTexts, value: str) -> bool:
        known = page.reading.skus if self._field == "sku" else [name.text for name in page.reading.names]
        return value in known or page.mentions(value)


class ValueLessons:
    """All that a site's decisions teach about one field."""

    def __init__(
        self, field: ValueField, corrections: Sequence[Correction], sample: Sequence[PageTexts]
    ) -> None:
        self._field = field
        latest = [
            *[one for one in corrections if one.old == one.new][-MOST_LESSONS:],
            *[one for one in corrections if one.old != one.new][-MOST_LESSONS:],
        ]
        self._kept = [one for one in latest if one.new]
        self._dropped = [(one.page, _mistakes(field, one)) for one in latest if one.old and not one.new]
        shown = [(one, options) for one in self._kept if (options := self._recipes(one))]
        lessons = (
            ValueLesson(field, one, options, [other for other, _ in shown if other is not one], sample)
            for one, options in shown
        )
        self._lessons = [lesson for lesson in lessons if lesson.witnesses]

    def __bool__(self) -> bool:
        return bool(self._lessons or self._dropped)

    def drops(self, page: PageTexts, present: str) -> bool:
        """Whether the value stands where those stood that people have dropped."""

        def count(page: PageTexts, value: str) -> int:
            alike = (recipes for other, recipes in self._dropped if other.resemblance(page) >= SIBLING)
            return sum(any(recipe.read(page) == value for recipe in recipes) for recipes in alike)

        return count(page, present) >= FEWEST_DROPS and not any(count(o.page, o.new) for o in self._kept)

    def proposals(self, page: PageTexts) -> list[Proposal]:
        """Those of the most alike pages first, and among them the latest."""
        proposals = filter(None, (lesson.propose(page) for lesson in reversed(self._lessons)))
        return sorted(proposals, key=lambda proposal: -proposal.nearness)

    def _recipes(self, correction: Correction) -> list[list[Recipe]]:
        """Words that are not on the page teach nothing, unless two corrections have added the same."""
        if options := recipes_for(correction.page, self._field, correction.new):
            return options
        if (frame := correction.frame) and sum(one.frame == frame for one in self._kept) > 1:
            options = recipes_for(correction.page, self._field, correction.old)
            return [[replace(recipe, frame=frame) for recipe in recipes] for recipes in options]
        return []


def _mistakes(field: ValueField, correction: Correction) -> list[Recipe]:
    """The recipes that read what stands where the wrong value stood."""
    mistaken = recipes_for(correction.page, field, correction.old) if correction.old else []
    # Every page has a first number, so that says nothing about where a wrong one came from.
    mistaken = [recipes for recipes in mistaken if recipes[0].spots[0].sort != "code"] or mistaken
    # The value that was wrong stood whole in its text, or was cut from it as on the other pages.
    return [recipe for recipes in mistaken for recipe in recipes if recipe.pattern == recipes[0].pattern]


def taught_value(field: ValueField, proposals: Sequence[Proposal], present: str, is_sure: bool) -> str | None:
    """The value that a page should have, which may be the `present` one. None if no lesson is clear."""
    for proposal in proposals:
        (best, votes), correction = proposal.votes.most_common(1)[0], proposal.correction
        if proposal.votes[plain(present)] == votes:
            is_restyled = correction.old != correction.new and plain(correction.old) == plain(correction.new)
            return proposal.spellings[plain(present)] if is_restyled else present
        if 2 * votes > proposal.votes.total() and _may_replace(field, proposal, present, is_sure):
            return proposal.spellings[best]
    return None


def _may_replace(field: ValueField, proposal: Proposal, present: str, is_sure: bool) -> bool:
    """A value that the models are sure of gives way only on two of three signs that it is the same mistake.

    The change is of the same sort, other witnesses or decisions agree, and it stands where the wrong one did.
    """
    (best, votes), correction = proposal.votes.most_common(1)[0], proposal.correction
    # The title and the address outweigh a lesson, unless the correction went against them too.
    went_against = correction.page.mentions(correction.old) and not correction.page.mentions(correction.new)
    page = proposal.page
    if field == "name" and not went_against and page.mentions(present) and not page.mentions(best):
        return False
    if not is_sure:
        return True
    if correction.old in ("", correction.new):
        return False
    signs = (
        _relation(present, best) == _relation(correction.old, correction.new),
        # The title and the heading of a page often repeat each other, which for a number proves little.
        proposal.is_seconded or (votes > 1 and field == "name"),
    )
    there = (plain(recipe.read(page) or "") for recipe in proposal.mistakes)
    return all(signs) or (any(signs) and plain(present) in there)


def _relation(old: str, new: str) -> str:
    before, after = plain(old), plain(new)
    return "adds" if before in after else "cuts" if after in before else "replaces"
