"""Reads a date, a time or a span such as `7d`, as a user types it."""

import re
from datetime import datetime, timedelta

from cadscout.errors import InputError

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
DAYS_BACK = {"today": 0, "yesterday": 1}
_SPAN = re.compile(
    r"([1-9]\d{0,3}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)"
)


def parse_span(text: str) -> timedelta:
    if span := _SPAN.fullmatch(text.strip().lower()):
        return timedelta(**{UNITS[span[2][0]]: int(span[1])})
    raise InputError(f"{text!r} is not a span of time; write 30m, 12h, 1d or 2w")


def parse_moment(text: str) -> datetime:
    """An ISO date or time, which is local unless it says otherwise, or a span back from now."""
    typed, now = text.strip().lower(), datetime.now().astimezone()
    if typed in DAYS_BACK:
        return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=DAYS_BACK[typed])
    if _SPAN.fullmatch(typed := typed.removesuffix(" ago")):
        return now - parse_span(typed)
    try:
        return datetime.fromisoformat(typed.upper()).astimezone()
    except (ValueError, OverflowError):
        raise InputError(
            f"{text!r} is not a time; write 2027-01-31, 2027-01-31T22:00, yesterday, 12h or 7d"
        ) from None
