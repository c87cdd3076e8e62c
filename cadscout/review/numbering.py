"""A question's options as a sheet lists them, and what a number in that sheet meant."""

import re
from collections.abc import Sequence

from cadscout.errors import InputError
from cadscout.review.records import Asked, Option

# A spreadsheet may have turned the line ends of a cell into spaces.
_LISTED = re.compile(r"(\d{1,2}): (.*?) \[(.*?)\](?: \(id ([\w-]+)\))?\s*(?=\d{1,2}: |$)", re.DOTALL)
LONGEST_LIST = 20_000


def list_options(options: Sequence[Option], with_ids: bool) -> str:
    return "\n".join(
        f"{number}: {option.label} [{option.evidence}]" + f" (id {option.value})" * with_ids
        for number, option in enumerate(options, 1)
    )


def option_meant(asked: Asked, number: int, shown: object) -> str:
    """The value of the option that had a number in `shown`, the sheet's list. None means today's list."""
    options = asked.question.options
    today = options[number - 1] if number <= len(options) else None
    if isinstance(shown, list):
        # The JSON of a question has its options as records.
        values = [one.get("value") if isinstance(one, dict) else None for one in shown]
        listed = {at: (value, value) for at, value in enumerate(values, 1) if isinstance(value, str)}
    else:
        found = _LISTED.findall(str(shown or "")[:LONGEST_LIST])
        listed = {int(at): (label, product) for at, label, _, product in found}
    if number not in listed:
        if listed or not (today or asked.scope.is_renumbered):
            raise InputError(f"there is no option {number}")
        if today is None or (shown is not None and asked.scope.is_renumbered):
            raise InputError(
                "the options have changed since this question was first asked, and the row does not list"
                " its own; give the name or the product under 'correction'"
            )
        return today.value
    label, value = listed[number]
    if value:
        return value
    if today and not asked.scope.is_renumbered and _letters(today.label) == _letters(label):
        return today.value
    same = [option.value for option in options if option.label == label]
    return same[0] if len(same) == 1 else label


def _letters(text: str) -> str:
    """These outlast any encoding that a spreadsheet saves in."""
    return re.sub("[^a-z0-9]", "", text.lower())
