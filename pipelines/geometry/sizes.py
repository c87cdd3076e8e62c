"""Settles a model's unit by weighing the evidence, and compares its size with a page's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from cadscout.pipelines.geometry.records import Findings, Measurement
from cadscout.pipelines.geometry.units import MILLIMETRES, NAMES, habits, plausibility
from cadscout.pipelines.items import Size

SURE = 0.7
"""A unit with a smaller share of the evidence gives no size."""
PLAUSIBLE = (1.0, 40_000.0)
"""The bounds in mm of a product's largest side."""
PAGE_WEIGHT, NEAR_PAGE_WEIGHT, TWIN_WEIGHT = 300.0, 20.0, 300.0
"""How many times likelier a unit is if it gives the page's size, roughly that size, or a twin's size."""
NEAR_FACTOR = 1.5
TWIN_TOLERANCE = 0.02
PAGE_TOLERANCE, PAGE_SLACK_MM = 0.12, 12.0
"""Pages round their figures, and leave out handles and feet."""


@dataclass(frozen=True, slots=True)
class Sizing:
    size_mm: Size | None = None
    basis: str | None = None
    """The grounds for the size, or why there is none."""


def size_of(
    findings: Findings,
    stated: Sequence[Size] = (),
    twins: Sequence[tuple[str, Size]] = (),
    typical: tuple[float, float] | None = None,
) -> Sizing:
    """`stated` are the page's sizes, and `twins` the format and size of files of the same thing."""
    measured = findings.measurement
    if measured is None or findings.format not in habits():
        return Sizing(basis=findings.no_size)
    usual = habits()[findings.format]
    weights, grounds = {}, {}
    for unit, chance in usual.chances(measured.declared).items():
        size, largest = _in_mm(measured, unit), max(measured.extents) * MILLIMETRES[unit]
        if PLAUSIBLE[0] <= largest <= PLAUSIBLE[1]:
            support, grounds[unit] = _support(size, stated, twins)
            weights[unit] = chance * support * plausibility(largest, typical or usual.typical)
    best = max(weights, key=weights.__getitem__, default=None)
    if best is None or weights[best] < SURE * sum(weights.values()):
        return Sizing(basis="its unit is in doubt" if weights else "no unit gives a plausible size")
    if best == measured.declared:
        basis = "the file's own unit" + (f", which agrees with {grounds[best]}" if grounds[best] else "")
    elif measured.declared and not (grounds[best] or typical) and measured.declared != "in":
        # Plausibility alone overrules only the unit that drawing templates come with.
        return Sizing(basis="its own unit gives no plausible size")
    else:
        basis = f"{NAMES[best]}, " + (f"by {grounds[best]}" if grounds[best] else "the most plausible unit")
    return Sizing(_in_mm(measured, best), f"{measured.origin}, in {basis}" if measured.origin else basis)


def sizes_of(
    files: Sequence[Findings], stated: Sequence[Size] = (), typical: tuple[float, float] | None = None
) -> list[Sizing]:
    """The sizes of files that may be each other's twins."""
    alone = [size_of(one, stated, (), typical) for one in files]
    by_shape: dict[int, list[tuple[str, Size]]] = {}
    for one, sizing in zip(files, alone, strict=True):
        if sizing.size_mm and one.measurement and one.measurement.declared:
            by_shape.setdefault(_proportion(one.measurement), []).append((one.format or "", sizing.size_mm))

    def twins(one: Findings) -> list[tuple[str, Size]]:
        if not one.measurement:
            return []
        middle = _proportion(one.measurement)
        near = (twin for key in (middle - 1, middle, middle + 1) for twin in by_shape.get(key, ()))
        return [twin for twin in near if _trust(twin[0]) > _trust(one.format or "")]

    return [
        size_of(one, stated, found, typical) if (found := twins(one)) else sizing
        for one, sizing in zip(files, alone, strict=True)
    ]


def fits(model: Size, stated: Size) -> bool:
    """Whether each stated side is one of the model's, in any order. A drawing shows only two sides."""
    own, said = sides(model), sides(stated)
    count = min(len(own), len(said))
    return count > 0 and any(
        all(
            abs(a - b) <= PAGE_TOLERANCE * b + min(PAGE_SLACK_MM, PAGE_TOLERANCE * own[0])
            for a, b in zip(some, others, strict=True)
        )
        for some in permutations(own, count)
        for others in permutations(said, count)
    )


def sides(size: Size) -> list[float]:
    """Those that are known, the largest first."""
    return sorted(filter(None, (size.width, size.depth, size.height)), reverse=True)


def in_words(size: Size) -> str:
    known = filter(None, (size.width, size.depth, size.height))
    return " × ".join(f"{round(side, 0 if side >= 100 else 1):g}" for side in known) + " mm"


def _support(size: Size, stated: Sequence[Size], twins: Sequence[tuple[str, Size]]) -> tuple[float, str]:
    own = sides(size)
    if any(fits(size, one) for one in stated):
        return PAGE_WEIGHT, "the page's size"
    for format, twin in twins:
        if all(abs(a - b) <= TWIN_TOLERANCE * own[0] for a, b in zip(own, sides(twin), strict=False)):
            return TWIN_WEIGHT, f"its twin in {format.upper()}"
    largest = [known[0] for one in stated if len(known := sides(one)) > 1]
    if any(1 / NEAR_FACTOR < own[0] / other < NEAR_FACTOR for other in largest):
        return NEAR_PAGE_WEIGHT, "the scale of the page's size"
    return 1.0, ""


def _in_mm(measured: Measurement, unit: str) -> Size:
    return Size(*(round(extent * MILLIMETRES[unit], 1) or None for extent in measured.extents))


def _proportion(measured: Measurement) -> int:
    """Twins have the same or a neighbouring number, which spares comparing every pair of files."""
    _, middle, largest = sorted(measured.extents)
    return int(middle / largest / TWIN_TOLERANCE)


def _trust(format: str) -> float:
    return habits()[format].chances("mm")["mm"] if format in habits() else 0.0
