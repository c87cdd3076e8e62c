"""Keeps the inspection of a site within its budget of bytes, and spends it on the best files first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

from cadscout.crawler.archives.ranges import stated_length
from cadscout.crawler.http.exchange import Fetcher, FetchError, Limit, Reply
from cadscout.pipelines.geometry.lookup import AnyFile, inspection_key
from cadscout.pipelines.geometry.readers import READERS
from cadscout.pipelines.geometry.siblings import claimants_of
from cadscout.pipelines.geometry.stated_sizes import stated_sizes
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.linking.records import Linked

CanTry = Callable[[CadFile], bool]
BATCH_BYTES, BATCH_FILES = 32 << 20, 200
"""Of one archive, so much is fetched at a time. An interruption loses no more."""
LARGE_BYTES = 20 << 20
"""A larger file comes after a product's others, whatever its format."""


class OverBudgetError(FetchError):
    """The answer is larger than what is left of the budget."""


class MeteredFetcher:
    """A `Fetcher` that counts the bytes of all bodies, and takes none that would pass `budget`."""

    def __init__(self, fetcher: Fetcher, budget: int) -> None:
        self._fetcher, self.budget, self.spent = fetcher, budget, 0

    @property
    def left(self) -> int:
        return max(0, self.budget - self.spent)

    async def get(self, url: str, *, limit: Limit, into: IO[bytes] | None = None, **options: Any) -> Reply:
        is_capped = False

        def within_budget(head: Reply) -> int:
            nonlocal is_capped
            wanted = limit(head) if callable(limit) else limit
            is_capped = wanted > self.left
            # What is known to be too large is not begun.
            return 0 if min(wanted, stated_length(head) or 0) > self.left else min(wanted, self.left)

        reply = await self._fetcher.get(url, limit=within_budget, into=into, **options)
        self.spent += into.seek(0, 2) if into else len(reply.body)
        if is_capped and (not reply.complete or self.spent > self.budget):
            raise OverBudgetError(f"{url} is larger than what is left of the budget")
        return reply


def in_order(products: Sequence[Product], linked: Linked, can_try: CanTry) -> list[AnyFile]:
    """Each product's best file, then each one's second best, and last the files that siblings might own."""
    formats = {name: place for place, name in enumerate(READERS)}

    def worth(file: CadFile) -> tuple[object, ...]:
        is_large = (file.size or 0) > LARGE_BYTES
        return is_large, file.kind == "2d", formats.get(file.format or "", len(formats)), file.size or 0

    ranked = [
        (place, file)
        for product in products
        for place, file in enumerate(sorted(filter(can_try, product.cad_files), key=worth))
    ]
    files: list[AnyFile] = [file for _, file in sorted(ranked, key=lambda pair: pair[0])]
    sized = {product.id for product in products if stated_sizes(product)} if linked.unlinked else set()
    for unsure, claimants in claimants_of(products, linked):
        if len(claimants) > 1 and claimants <= sized and unsure.access == "open":
            files.append(unsure)
    unique: dict[str, AnyFile] = {}
    for file in files:
        unique.setdefault(inspection_key(file), file)
    return list(unique.values())


def batches(files: Sequence[AnyFile], fetcher: MeteredFetcher) -> Iterator[list[AnyFile]]:
    """The files to fetch next, all from one address. Fetch each batch before asking for the next."""
    waiting = list(files)
    # A member's size is known only unpacked, so a plan mostly leaves bytes over for another.
    while fetcher.left and (planned := _plan(waiting, fetcher.left)):
        taken = set(map(id, planned))
        waiting = [file for file in waiting if id(file) not in taken]
        by_address: dict[tuple[str, bool], list[AnyFile]] = defaultdict(list)
        for file in planned:
            # A glTF file needs the files that it refers to, which no other format should bring along.
            by_address[file.url, file.format == "gltf"].append(file)
        for members in by_address.values():
            is_costly = False
            while members and fetcher.left:
                batch = (
                    members
                    if is_costly
                    else _plan(members[:BATCH_FILES], BATCH_BYTES, stop=True) or members[:1]
                )
                members, before = members[len(batch) :], fetcher.spent
                yield batch
                # An archive that comes whole for a few members should come only once more.
                is_costly = fetcher.spent - before > BATCH_BYTES


def _plan(files: Sequence[AnyFile], room: int, stop: bool = False) -> list[AnyFile]:
    """Those that fit, in order. With `stop`, none after the first that does not."""
    planned = []
    for file in files:
        if (file.size or 0) <= room:
            planned.append(file)
            room -= file.size or 0
        elif stop:
            break
    return planned
