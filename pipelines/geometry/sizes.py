"""Settles a model's unit by weighing the evidence, and compares its size with a page's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from cadscout.pipelines.geometry.priors import habits, plausibility, typical_size, typical_size_by_name
from cadscout.pipelines.geometry.records import Findings, Measurement
from cadscout.pipelines.geometry.units import MILLIMETRES, NAMES
from cadscout.pipelines.items import Size

SURE = 0.7
"""A unit with a smaller share of the evidence gives no size."""
PLAUSIBLE = (1.0, 40_000.0)
"""The bounds in mm of a product's largest side."""
PAGE_WEIGHT, NEAR_PAGE_WEIGHT, TWIN_WEIGHT = 300.0, 20.0, 300.0
"""How many times likelier a unit is if it gives the page's size, roughly that size, or a twin's size."""
ROUND_WEIGHT, WHOLE_WITHIN = 100.0, 0.005
"""How many times likelier inches are if they make two sides whole millimetres, and how nearly whole."""
MOST_SPREADS = 3.5
"""A model so far from the typical size of its type was drawn to some other scale, or shows something else."""
EXACT = 0.99
"""A format with so much trust in its unit needs no plausible size."""
FEWEST_MILLIMETRES = 300
"""With fewer metres than this, a model may as well be in centimetres or inches."""
NEAR_FACTOR = 1.5
TWIN_TOLERANCE = 0.02
THIN_SHARE = 0.2
PAGE_TOLERANCE = 0.1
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
    for unit, chance in usual.chances(measured.declared, measured.is_imperial).items():
        size, largest = _in_mm(measured, unit), max(measured.extents) * MILLIMETRES[unit]
        if PLAUSIBLE[0] <= largest <= PLAUSIBLE[1]:
            support, grounds[unit] = _support(size, stated, twins)
            support *= ROUND_WEIGHT if _was_converted(measured, unit) else 1
            weights[unit] = chance * support * plausibility(largest, typical or usual.typical)
    best = max(weights, key=weights.__getitem__, default=None)
    if best is None or weights[best] < SURE * sum(weights.values()):
        return Sizing(basis="its unit is in doubt" if weights else "no unit gives a plausible size")
    distance = (
        abs(math.log10(max(measured.extents) * MILLIMETRES[best] / typical[0])) / typical[1] if typical else 0
    )
    if distance > MOST_SPREADS and not grounds[best] and _trust(findings.format) < EXACT:
        return Sizing(basis="no unit gives a size that is plausible for this type of product")
    if best == measured.declared:
        basis = "the file's own unit" + (f", which agrees with {grounds[best]}" if grounds[best] else "")
    elif not (grounds[best] or typical or _is_overruled(measured, best)):
        return Sizing(basis="its own unit gives no plausible size")
    else:
        basis = f"read as {NAMES[best]}, " + (
            f"by {grounds[best]}" if grounds[best] else "the most plausible unit"
        )
    return Sizing(_in_mm(measured, best), f"{measured.origin}; {basis}" if measured.origin else basis)


def sizes_of(
    files: Sequence[tuple[str, Findings]], stated: Sequence[Size] = (), product_type: str | None = None
) -> list[Sizing]:
    """The sizes of files, each given with its name, that may be each other's twins."""
    found = [findings for _, findings in files]
    typical = [typical_size(product_type) or typical_size_by_name(name) for name, _ in files]
    alone = [size_of(one, stated, (), usual) for one, usual in zip(found, typical, strict=True)]
    by_shape: dict[int, list[tuple[str, Size]]] = {}
    for one, sizing in zip(found, alone, strict=True):
        if sizing.size_mm and one.measurement and one.measurement.declared:
            by_shape.setdefault(_proportion(one.measurement), []).append((one.format or "", sizing.size_mm))

    def twins(one: Findings) -> list[tuple[str, Size]]:
        if not one.measurement:
            return []
        middle = _proportion(one.measurement)
        near = (twin for key in (middle - 1, middle, middle + 1) for twin in by_shape.get(key, ()))
        return [twin for twin in near if _trust(twin[0]) > _trust(one.format or "")]

    return [
        size_of(one, stated, others, usual) if (others := twins(one)) else sizing
        for one, usual, sizing in zip(found, typical, alone, strict=True)
    ]


def misfit(model: Size, stated: Size) -> float:
    """The largest share by which a stated side differs from the model's, paired at their best."""
    own, said = sides(model), sides(stated)
    if not (count := min(len(own), len(said))):
        return math.inf
    # A thin side may be a few millimetres off without that meaning anything.
    least = THIN_SHARE * own[0]
    return min(
        max(abs(a - b) / max(a, b, least) for a, b in zip(some, others, strict=True))
        for some in combinations(own, count)
        for others in combinations(said, count)
    )


def sides(size: Size) -> list[float]:
    """Those that are known, the largest first."""
    return sorted(filter(None, (size.width, size.depth, size.height)), reverse=True)


def in_words(size: Size) -> str:
    known = filter(None, (size.width, size.depth, size.height))
    return " × ".join(f"{round(side, 0 if side >= 100 else 1):g}" for side in known) + " mm"


def _is_overruled(measured: Measurement, unit: str) -> bool:
    """Plausibility alone overrules the inches of drawing templates, and millimetres saved as metres."""
    is_giant = measured.declared == "m" and max(measured.extents) >= FEWEST_MILLIMETRES
    return measured.declared in (None, "in") or (is_giant and unit == "mm")


def _support(size: Size, stated: Sequence[Size], twins: Sequence[tuple[str, Size]]) -> tuple[float, str]:
    own = sides(size)
    if any(misfit(size, one) <= PAGE_TOLERANCE for one in stated):
        return PAGE_WEIGHT, "the page's size"
    for format, twin in twins:
        if all(abs(a - b) <= TWIN_TOLERANCE * own[0] for a, b in zip(own, sides(twin), strict=False)):
            return TWIN_WEIGHT, f"its twin in {format.upper()}"
    largest = [known[0] for one in stated if len(known := sides(one)) > 1]
    if any(1 / NEAR_FACTOR < own[0] / other < NEAR_FACTOR for other in largest):
        return NEAR_PAGE_WEIGHT, "the scale of the page's size"
    return 1.0, ""


def _was_converted(measured: Measurement, unit: str) -> bool:
    """Whether odd numbers of inches or feet are whole millimetres, as when a metric design is exported."""

    def is_whole(number: float) -> bool:
        return abs(number - round(number)) < WHOLE_WITHIN

    odd = [extent * MILLIMETRES[unit] for extent in measured.extents if not is_whole(extent * 10)]
    return unit in ("in", "ft") and len({round(side) for side in odd if is_whole(side)}) > 1


def _in_mm(measured: Measurement, unit: str) -> Size:
    return Size(*(round(extent * MILLIMETRES[unit], 1) or None for extent in measured.extents))


def _proportion(measured: Measurement) -> int:
    """Twins have the same or a neighbouring number, which spares comparing every pair of files."""
    _, middle, largest = sorted(measured.extents)
    return int(middle / largest / TWIN_TOLERANCE)


def _trust(format: str) -> float:
    return habits()[format].chances("mm")["mm"] if format in habits() else 0.0
