"""Whether a product has CAD data and, where nobody can fetch it, why not.

Every count, filter, badge and index asks here, so that they all agree.
"""

from collections import Counter
from collections.abc import Mapping

from cadscout.pipelines.items import CadFile, CadStatus, Product

BROKEN = frozenset({"dead", "damaged"})
GATED = frozenset({"login", "form", "disallowed"})
CAUSES = {
    "login": "behind a login",
    "form": "behind a form",
    "disallowed": "forbidden by robots.txt",
    "portal": "only on another site",
    "dead": "dead links",
    "damaged": "damaged files",
    "unreached": "offered, but no file was reached",
}
"""Each `cad_cause`, in words for the operator."""


def live_files(product: Product) -> list[CadFile]:
    """The files that exist. One behind a login or a form does; a dead or damaged one does not."""
    return [file for file in product.cad_files if file.access not in BROKEN]


def has_cad(product: Product) -> bool:
    return any(file.access not in BROKEN for file in product.cad_files)


def cad_status(product: Product, without_files: CadStatus = "none") -> CadStatus:
    """The status that a product's files and portals give it. Only its page can tell `without_files`."""
    accesses = {file.access for file in product.cad_files}
    if "open" in accesses:
        return "open"
    if accesses & GATED or product.cad_portals:
        return "gated"
    return "broken" if accesses else without_files


def cad_cause(product: Product) -> str | None:
    """Why a product's CAD data cannot be fetched, as a key of `CAUSES`. None if it can, or there is none."""
    if product.cad_status in ("open", "none"):
        return None
    if product.cad_status == "unreached":
        return "unreached"
    if files := live_files(product) if product.cad_status == "gated" else product.cad_files:
        return Counter(file.access for file in files).most_common(1)[0][0]
    return "portal" if product.cad_portals else "login"


def commonest_cause(causes: Mapping[str, int]) -> str | None:
    """Such as "behind a login (12)", from the number of products with each `cad_cause`."""
    cause = max(sorted(causes), key=causes.__getitem__, default=None)
    return cause and f"{CAUSES[cause]} ({causes[cause]:,})"
