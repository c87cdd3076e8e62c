"""Gathers what speaks for and against each product that a file may belong to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from cadscout.pipelines.cad.name_words import says_retired, telling_words, without_extension
from cadscout.pipelines.extract.entries import roles_of
from cadscout.pipelines.extract.name_parts import differ
from cadscout.pipelines.linking.hangings import Hanging, Label, SiteMap, is_retired, types_in
from cadscout.pipelines.linking.matching import LINKED_FROM, NameMatch, among_retired, match_names
from cadscout.pipelines.linking.offers import Offer
from cadscout.pipelines.linking.records import Names

MAX_COUNTED = 5
"""Counts stop here: more pages or products make no difference."""
MAX_PAIRS = 20_000
"""Where an archive's members and hosts would make more pairs, only products that a member names count."""


class Grounds(NamedTuple):
    """The features of one file and one product. Those up to `address_echo` can only speak for the link."""

    on_page: bool
    """The product's page, row or card holds the link."""
    plainly_on_page: bool
    """And nothing beside the link points to anything else."""
    hosts_are_kin: bool
    share_of_page: float
    """One over the number of files that its page offers plainly. For a file on no other page, one."""
    beside_link: bool
    shown_as_related: bool
    """Another product's page presents it under a heading such as "You may also like"."""
    row_names_it: float
    heading_names_it: float
    label_is_whole: bool
    path_names_it: float
    path_is_whole: bool
    rival_is_its_series: bool
    """The product that the path or the label names has no word in its name that this one lacks."""
    address_echo: float
    """The share of the words of its page's address that the file's name has."""
    hosts: int
    host_share: float
    other_pages: int
    """Pages of no product that hold the link without naming one."""
    other_hosts: bool
    """It plainly hangs on the pages of other products only."""
    on_rivals_page: bool
    """What speaks for the product stands on another product's page."""
    beside_rival: bool
    teases_stranger: bool
    among_related: bool
    label_names_rival: float
    path_names_rival: float
    rival_is_exact: bool
    rival_offers_it: bool
    named_in_archive: int
    """How many products the members of its archive name."""
    has_own_member: bool
    """Another member of the archive is named for the product."""
    has_own_file: bool
    """Another file of its page is named for it."""
    named_on_page: int
    """How many other products the files of its page are named for."""
    has_plain_file: bool
    """The link points elsewhere, and the page has another that does not."""
    is_of_other_type: bool
    """The file is named for a stool, say, and the product is a chair."""
    page_is_download_area: bool
    is_planning_aid: bool


DIRECTIONS = [1 if at <= Grounds._fields.index("address_echo") else -1 for at in range(len(Grounds._fields))]


class PossibleOwner(NamedTuple):
    product: int
    grounds: Grounds
    hanging: Hanging
    """The link that says most about the product."""
    label: tuple[NameMatch, Label] | None
    path: NameMatch | None
    rival: NameMatch | None
    """The other product that the path names."""


@dataclass(slots=True)
class Case:
    """One offer, with what all its members share."""

    offer: Offer
    hangings: list[Hanging]
    matches: list[list[NameMatch]] = field(default_factory=list)
    """For each member."""
    hosting: dict[int, Hanging] = field(default_factory=dict)
    plain_hosts: set[int] = field(default_factory=set)
    beside: dict[int, Hanging] = field(default_factory=dict)
    labelled: dict[int, Hanging] = field(default_factory=dict)
    other_pages: set[str] = field(default_factory=set)
    named_within: set[int] = field(default_factory=set)


class Witnesses:
    def __init__(self, site: SiteMap, names: Sequence[Names], offers: Sequence[Offer]) -> None:
        self._site = site
        self.cases = [self._place(offer) for offer in offers]
        # The folders of an address count in a download area. Products' pages share them freely.
        paths = [
            [("" if case.hosting else case.offer.folders) + case.offer.path_of(m) for m in case.offer.members]
            for case in self.cases
        ]
        named = iter(match_names(names, [path for own in paths for path in own]))
        self._plain_files = Counter(host for case in self.cases for host in case.plain_hosts)
        self._own_files = Counter[int]()
        self._named_on_page: dict[int, set[int]] = {}
        for case, own in zip(self.cases, paths, strict=True):
            retired = all(is_retired(hanging.link) for hanging in case.hangings)
            case.matches = [
                among_retired(next(named)) if retired or says_retired(p) else next(named) for p in own
            ]
            case.named_within = {row[0].product for row in case.matches if _names_one(row)}
            self._own_files.update(self._owners(case))
            by_label = (
                p for p, hanging in case.labelled.items() if _label_confidence(hanging, p) >= LINKED_FROM
            )
            some = list(islice(chain(case.named_within, by_label), MAX_COUNTED))
            for host in case.plain_hosts:
                self._named_on_page.setdefault(host, set()).update(some)

    def _place(self, offer: Offer) -> Case:
        case = Case(offer, [self._site.read(page, link) for page, link in offer.links])
        for hanging in case.hangings:
            for host in hanging.hosts:
                if host not in case.plain_hosts:
                    case.hosting[host] = hanging
                    if self._is_plain(hanging, host):
                        case.plain_hosts.add(host)
            case.beside |= dict.fromkeys(hanging.beside - hanging.hosts, hanging)
            for product, (match, _) in hanging.named.items():
                known = case.labelled.get(product)
                if known is None or match.confidence > known.named[product][0].confidence:
                    case.labelled[product] = hanging
            if not (hanging.hosts or hanging.beside or hanging.named):
                case.other_pages.add(hanging.page)
        return case

    def _is_plain(self, hanging: Hanging, host: int) -> bool:
        is_teaser = (
            hanging.teases_stranger or hanging.is_among_related or bool(hanging.beside - hanging.hosts)
        )
        return not (is_teaser or self._site.is_download_page[host])

    def _owners(self, case: Case) -> set[int]:
        """The hosts that a member or their own link names."""
        by_label = {p for p, hanging in case.hosting.items() if _label_confidence(hanging, p) >= LINKED_FROM}
        return (case.named_within | by_label) & case.plain_hosts

    def candidates(self, case: Case) -> Iterator[list[PossibleOwner]]:
        """For each member."""
        placed = case.hosting.keys() | case.beside.keys() | case.labelled.keys()
        placed = placed if len(placed) * len(case.matches) <= MAX_PAIRS else set()
        owners, are_kin = self._owners(case), self._site.are_kin(case.plain_hosts)
        for member, matches in zip(case.offer.members, case.matches, strict=True):
            products = sorted(placed.union(match.product for match in matches))
            # Only against a page that offers the file is its name read so closely.
            path = case.offer.path_of(member) if any(map(case.hosting.__contains__, products)) else ""
            name = without_extension(path.rpartition("/")[2])
            shared = _Shared(telling_words(path), name, "aids" in roles_of(name), are_kin, owners)
            yield [self._candidate(case, product, matches, shared) for product in products]

    def _candidate(
        self, case: Case, product: int, matches: list[NameMatch], shared: "_Shared"
    ) -> PossibleOwner:
        site, hosting, labelled = self._site, case.hosting.get(product), case.labelled.get(product)
        hanging = hosting or case.beside.get(product) or labelled or case.hangings[0]
        label = labelled.named[product] if labelled else None
        path = next((match for match in matches if match.product == product), None)
        rival = _rival(matches, product, path)
        context = hanging if hosting or labelled or product in case.beside else self._most_telling(case)
        label_rival = _rival([match for match, _ in context.named.values()], product, label and label[0])
        leader = max(filter(None, (rival, label_rival)), key=lambda match: match.confidence, default=None)
        is_named_elsewhere = product in case.named_within and not (path and path.confidence >= LINKED_FROM)
        named_here = self._named_on_page.get(product, ()) if hosting else ()
        slug, types, is_plain = site.slugs[product], site.types[product], product in case.plain_hosts
        grounds = Grounds(
            on_page=hosting is not None,
            plainly_on_page=is_plain,
            hosts_are_kin=is_plain and shared.hosts_are_kin,
            share_of_page=1 / self._plain_files[product]
            if is_plain and len(case.plain_hosts) > 1
            else is_plain,
            beside_link=product in case.beside,
            shown_as_related=not hosting
            and context.is_among_related
            and (product in case.beside or bool(label)),
            row_names_it=label[0].confidence if label and label[1].is_near else 0,
            heading_names_it=label[0].confidence if label and not label[1].is_near else 0,
            label_is_whole=bool(label and label[0].is_whole and label[0].confidence >= LINKED_FROM),
            path_names_it=path.confidence if path else 0,
            path_is_whole=bool(path and path.is_whole and path.confidence >= LINKED_FROM),
            rival_is_its_series=bool(
                leader and hosting and site.words[leader.product] <= site.words[product]
            ),
            address_echo=len(slug & shared.words) / len(slug) if slug and hosting else 0,
            hosts=len(case.plain_hosts) if is_plain else 0,
            host_share=len(case.plain_hosts) / len(site.words) if is_plain else 0,
            other_pages=min(len(case.other_pages), MAX_COUNTED) if is_plain else 0,
            other_hosts=not is_plain and bool(case.plain_hosts),
            on_rivals_page=not hosting and any(not site.is_download_page[host] for host in context.hosts),
            beside_rival=bool(context.beside) and product not in context.beside,
            teases_stranger=context.teases_stranger,
            among_related=bool(hosting and hosting.is_among_related),
            label_names_rival=label_rival.confidence if label_rival else 0,
            path_names_rival=rival.confidence if rival else 0,
            rival_is_exact=bool(leader and leader.is_whole and leader.is_bare),
            rival_offers_it=bool(leader and leader.product in case.hosting),
            named_in_archive=min(len(case.named_within) - (product in case.named_within), MAX_COUNTED),
            has_own_member=is_named_elsewhere,
            has_own_file=bool(hosting) and self._own_files[product] > (product in shared.owners),
            named_on_page=min(len(named_here) - (product in named_here), MAX_COUNTED - 1),
            has_plain_file=bool(hosting) and not is_plain and product in self._plain_files,
            is_of_other_type=bool(hosting and types) and differ([types, types_in(shared.name)]),
            page_is_download_area=bool(hosting) and site.is_download_page[product],
            is_planning_aid=shared.is_planning_aid and not (path and path.is_whole and path.is_bare),
        )
        return PossibleOwner(product, grounds, hanging, label, path, rival)

    @staticmethod
    def _most_telling(case: Case) -> Hanging:
        return next(iter((case.beside or case.labelled).values()), case.hangings[0])


class _Shared(NamedTuple):
    """What is the same for all the products of one member."""

    words: frozenset[str]
    name: str
    is_planning_aid: bool
    hosts_are_kin: bool
    owners: set[int]


def _names_one(matches: list[NameMatch]) -> bool:
    """A series file names several products, and makes no library of its archive."""
    return sum(match.confidence >= LINKED_FROM for match in matches) == 1


def _label_confidence(hanging: Hanging, product: int) -> float:
    return hanging.named[product][0].confidence if product in hanging.named else 0


def _rival(matches: list[NameMatch], product: int, own: NameMatch | None) -> NameMatch | None:
    """The likeliest other product, unless this one is named about as well."""
    if own and own.confidence >= LINKED_FROM:
        return None
    return next((match for match in matches if match.product != product), None)
