"""Makes what a person has typed fit to store and to compare."""

import unicodedata


def cleaned(text: str) -> str:
    """Without control characters, lone surrogates and empty lines, and with plain line ends."""
    lines = (
        "".join(c if unicodedata.category(c) not in ("Cc", "Cs") else " " for c in line)
        for line in text.splitlines()
    )
    return "\n".join(filter(None, map(str.strip, lines)))


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def folded(text: str) -> str:
    """Without differences of case, spacing and the width of characters."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
