"""What the inspection of a site tells its user."""

from dataclasses import dataclass, field

from cadscout.database.records import counted


@dataclass(slots=True)
class InspectionReport:
    """How far the inspection of a site has come."""

    site: str
    wanted: int = 0
    """The files that were not inspected before."""
    known: int = 0
    read: int = 0
    unreadable: int = 0
    unfetched: int = 0
    """These are tried again by the next inspection."""
    pictures: int = 0
    bytes: int = 0
    notes: list[str] = field(default_factory=list)
    problem: str | None = None
    finished: bool = False

    @property
    def done(self) -> int:
        return self.read + self.unreadable + self.unfetched

    @property
    def has_failed(self) -> bool:
        """Whether it was stopped, or had files to inspect and has none that can be read."""
        is_lost = self.unreadable or self.unfetched or self.notes
        return bool(self.problem or (is_lost and not (self.read or self.known)))

    def progress(self) -> str:
        return f"inspected {self.done:,} of {self.wanted:,} files, {self.bytes / 1e6:,.1f} MB"

    def summary(self) -> str:
        left = "left for a later run" if self.problem else "left over the budget, for a later run"
        counts = {
            "could not be read": self.unreadable,
            "could not be fetched": self.unfetched,
            left: self.wanted - self.done,
            "inspected before": self.known,
            "pictures added for search by photo": self.pictures,
        }
        parts = [f"inspected {counted(self.read, 'file')} from {self.bytes / 1e6:,.1f} MB"]
        parts += [f"{count:,} {words}" for words, count in counts.items() if count]
        return "; ".join([", ".join(parts), *self.notes, *filter(None, [self.problem])])
