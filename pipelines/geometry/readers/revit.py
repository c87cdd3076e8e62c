"""A Revit family. Its geometry is closed to us, but its parameters may state its size."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import olefile
from lxml import etree

from cadscout.pipelines.geometry.records import Measurement, Order
from cadscout.pipelines.geometry.scene import Scene
from cadscout.pipelines.geometry.units import MILLIMETRES, unit_named
from cadscout.pipelines.wordlists import load_words

_FEET_AND_INCHES = re.compile(r"""(?:(\d+)'[\s-]*)?(?:([\d. /]+)")?""")


def read(order: Order, path: Path) -> Scene:
    with olefile.OleFileIO(str(path)) as file:
        atom = file.openstream("PartAtom").read() if file.exists("PartAtom") else b"<entry/>"
    root = etree.fromstring(atom, etree.XMLParser(recover=True, resolve_entities=False))
    sizes = {stated_size(part) for part in root.iterfind(".//{*}part")}
    # The types of a family that differ in size leave it open which one is meant.
    if len(sizes) == 1 and (size := sizes.pop()):
        return Scene(stated=Measurement(size, "mm", "the family's parameters"))
    return Scene()


def stated_size(part: Any) -> tuple[float, float, float] | None:
    lines = (line.split() for line in load_words("cadscout.pipelines.geometry", "parameters.txt"))
    sides = {word: side for side, *words in lines for word in words}
    found = {
        side: length
        for parameter in part.iterfind("*[@typeOfParameter='Length']")
        if (side := sides.get(etree.QName(parameter).localname.lower()))
        and (length := _millimetres((parameter.text or "").strip(), parameter.get("units")))
    }
    if len(found) != 3:
        return None
    width, depth, height = (found[side] for side in ("length", "width", "depth", "height") if side in found)
    return width, depth, height


def _millimetres(text: str, units: str | None) -> float | None:
    if imperial := _FEET_AND_INCHES.fullmatch(text):
        inches = 12 * int(imperial[1] or 0) + sum(map(Fraction, (imperial[2] or "").split()))
        return float(inches) * MILLIMETRES["in"]
    unit, number = unit_named(units or ""), re.fullmatch(r"(\d+(?:[.,]\d+)?) ?[a-z]*", text)
    return float(number[1].replace(",", ".")) * MILLIMETRES[unit] if unit and number else None
