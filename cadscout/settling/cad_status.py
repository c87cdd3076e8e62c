"""Gives each product its `cad_status`, once it has its files."""

from collections.abc import Mapping, Sequence

from cadscout.pipelines.cad.availability import cad_status
from cadscout.pipelines.cad.records import Downloads, File
from cadscout.pipelines.settle.records import Found


def mark_cad_status(
    found: Sequence[Found], downloads: Mapping[str, Downloads], files: Mapping[str, File]
) -> None:
    for one in found:
        one.product.cad_status = cad_status(one.product)
