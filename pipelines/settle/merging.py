"""One product, one item: copies, variants, tabs and translations of a page come together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set

from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.drafts import ProductDraft
from cadscout.pipelines.settle.survey import Survey

Key = Callable[[ProductDraft], Hashable | None]
PARALLEL = 0.8
"""The share of a language's products whose model must have just one namesake in another."""
MOST_VERSIONS = 200
"""A link on more pages than this is no switch between the languages of one page."""


class Groups:
    """Disjoint sets of drafts. Each knows the name that it has in each locale."""

    def __init__(self, drafts: list[ProductDraft]) -> None:
        self.drafts = drafts
        self._parents = list(range(len(drafts)))
        self._names = [{draft.locale: draft.name} for draft in drafts]

    def root(self, member: int) -> int:
        parents = self._parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    def join(self, one: int, other: int) -> None:
        kept, gone = sorted((self.root(one), self.root(other)))
        if kept != gone:
            self._parents[gone] = kept
            self._names[kept] = self._names[gone] | self._names[kept]

    def join_translations(self, one: int, other: int) -> None:
        """Unless that would bring together two products that one locale tells apart."""
        ours, theirs = self._names[self.root(one)], self._names[self.root(other)]
        if all(ours.get(locale, name) == name for locale, name in theirs.items()):
            self.join(one, other)

    def sharing(self, key: Key) -> Iterator[list[int]]:
        members = defaultdict(list)
        for number, draft in enumerate(self.drafts):
            if (value := key(draft)) is not None:
                members[value].append(number)
        return (group for group in members.values() if len(group) > 1)

    def join_sharing(self, key: Key) -> None:
        for first, *others in self.sharing(key):
            for other in others:
                self.join(first, other)

    def all(self) -> dict[int, list[ProductDraft]]:
        """By root."""
        members = defaultdict(list)
        for number, draft in enumerate(self.drafts):
            members[self.root(number)].append(draft)
        return members


def merge(drafts: list[ProductDraft], survey: Survey, tabs: Mapping[int, int]) -> list[list[ProductDraft]]:
    # Tabs are alike from one product to the next, so they follow their page and have no say.
    shown = {draft.page for draft in drafts if draft.part is None} - tabs.keys()
    followers = [draft for draft in drafts if draft.part is None and tabs.get(draft.page) in shown]
    following = {draft.page for draft in followers}
    drafts = [draft for draft in drafts if draft.page not in following]
    groups = Groups(drafts)
    for key in (_same_slug, _same_article, _same_content, _same_listed_article):
        groups.join_sharing(key)
    _join_canonicals(groups)
    _join_variants(groups)
    whole = {draft.page: number for number, draft in enumerate(drafts) if draft.part is None}
    groups.join_sharing(lambda draft: None if draft.part else tabs.get(draft.page, draft.page))
    if len({draft.locale for draft in drafts}) > 1 or any(draft.translations for draft in drafts):
        _join_declared_translations(groups, survey)
        _join_evident_translations(groups)
        _join_switched_translations(groups, survey, whole)
        _join_parallel_ranges(groups)
    members = groups.all()
    for draft in followers:
        members[groups.root(whole[tabs[draft.page]])].append(draft)
    return list(members.values())


def live_canonical(url: str | None, survey: Survey, dead: Set[str]) -> str | None:
    final = url and survey.final(url)
    return None if not final or url in dead or final in dead or Address.parse(final).is_home else final


def _same_slug(draft: ProductDraft) -> Hashable:
    """One page filed under several folders. Two versions may share a number, but not their text."""
    product = draft.product
    main_text = max((product.description or "").split("\n"), key=len)
    shown = (product.sku, main_text) if product.sku else (product.description or draft.wording, draft.picture)
    return draft.address.slug, draft.name, shown


def _same_article(draft: ProductDraft) -> Hashable | None:
    """Colours may share a name and a number, but then their pictures differ."""
    product = draft.product
    return product.sku and draft.picture and (draft.name, product.sku, draft.picture, product.description)


def _same_listed_article(draft: ProductDraft) -> Hashable | None:
    """A thing without a page of its own may be listed by its series and by the download centre."""
    return (draft.locale, draft.product.sku, draft.name) if draft.part and draft.product.sku else None


def _same_content(draft: ProductDraft) -> Hashable | None:
    """Nothing tells the pages apart, and the maker does not claim that they differ."""
    product = draft.product
    if not (product.description or product.sku or product.images):
        return None
    claimed = draft.canonical and Address.parse(draft.canonical).slug
    shown = draft.name, draft.title, product.description, product.sku, draft.picture, draft.files
    return claimed, shown, tuple(product.attributes.items())


def _is_variant(draft: ProductDraft, base: ProductDraft) -> bool:
    """It has the other's name, or adds a colour or a size to it and says the same."""
    described_alike = draft.product.description == base.product.description
    return draft.name == base.name or (described_alike and f" {base.name} " in f" {draft.name} ")


def _join_canonicals(groups: Groups) -> None:
    """A template may give every page one canonical link, so the names must agree as well."""
    groups.join_sharing(lambda draft: draft.canonical and (draft.canonical, draft.name, draft.product.sku))
    drafts = groups.drafts
    shown_at = {(draft.place.url, draft.part): number for number, draft in enumerate(drafts)}
    for number, draft in enumerate(drafts):
        target = shown_at.get((draft.canonical or "", draft.part))
        if target is not None and (_is_variant(draft, drafts[target]) or _is_variant(drafts[target], draft)):
            groups.join(number, target)


def _join_variants(groups: Groups) -> None:
    """A parameter picks a variant if, all else equal, its values mostly show one product."""
    drafts = groups.drafts
    at_address = {(draft.address, draft.part): number for number, draft in enumerate(drafts)}
    stems: defaultdict[tuple[str, Address, object], list[int]] = defaultdict(list)
    for number, draft in enumerate(drafts):
        for key, stem in _without_each_parameter(draft.address):
            stems[key, stem, draft.part].append(number)
    agreeing, sets = Counter[str](), []
    for (key, stem, part), members in stems.items():
        bare = at_address.get((stem, part))  # type: ignore[arg-type]
        base = min(members, key=lambda member: len(drafts[member].name)) if bare is None else bare
        if bare is not None or len(members) > 1:
            agree = all(_is_variant(drafts[member], drafts[base]) for member in members)
            agreeing[key] += 1 if agree else -1
            if agree:
                sets.append((key, base, members, bare is not None))
    for key, base, members, has_bare_page in sets:
        # Two lone items of one name are namesakes; it takes a bare page or a habit to make variants.
        if agreeing[key] >= (0 if has_bare_page else 2):
            for member in members:
                groups.join(base, member)


def _without_each_parameter(address: Address) -> Iterable[tuple[str, Address]]:
    for parameter in address.parameters:
        rest = tuple(other for other in address.parameters if other != parameter)
        yield parameter.partition("=")[0], address._replace(parameters=rest)


def _join_declared_translations(groups: Groups, survey: Survey) -> None:
    shown_at = {(draft.place.url, draft.part): number for number, draft in enumerate(groups.drafts)}
    claims: defaultdict[int, list[int]] = defaultdict(list)
    for number, draft in enumerate(groups.drafts):
        for url in draft.translations.values():
            if (target := shown_at.get((survey.final(url), draft.part))) is not None:
                claims[target].append(number)
    for target, claimants in claims.items():
        # Untranslated products may all name one page as their fallback; then only mutual links count.
        named_back = {survey.final(url) for url in groups.drafts[target].translations.values()}
        mutual = [number for number in claimants if groups.drafts[number].place.url in named_back]
        for number in {*mutual, *_alone_in_locale(groups, claimants)}:
            groups.join_translations(target, number)


def _join_evident_translations(groups: Groups) -> None:
    keys: list[Key] = [
        lambda draft: draft.product.sku,
        lambda draft: (draft.neutral, draft.part, draft.name),
        lambda draft: draft.picture,
        lambda draft: draft.files or None,
    ]
    for key in keys:
        for members in groups.sharing(key):
            _join_across_locales(groups, members)
    # Names and numbered addresses may coincide by chance, so a different article number overrules them.
    for key in (lambda draft: (draft.neutral, draft.part), lambda draft: draft.name):
        for members in groups.sharing(key):
            if len({groups.drafts[member].product.sku for member in members} - {None}) <= 1:
                _join_across_locales(groups, members)


def _join_parallel_ranges(groups: Groups) -> None:
    """Joins "Aero Chair" and "Aero Stuhl" where the models of the language versions pair off throughout."""
    drafts = groups.drafts
    matches = []
    for members in groups.sharing(lambda draft: draft.name.partition(" ")[0]):
        alone = _alone_in_locale(groups, members)
        numbers = {drafts[member].product.sku for member in alone} - {None}
        if len({drafts[member].marks for member in alone}) > 1 and len(numbers) <= 1:
            matches.append(alone)
    sizes = Counter(draft.locale for draft in drafts)
    matched = Counter(drafts[member].locale for members in matches for member in members)
    parallel = {locale for locale, count in matched.items() if count >= max(3, PARALLEL * sizes[locale])}
    for members in matches:
        _join_across_locales(groups, [member for member in members if drafts[member].locale in parallel])


def _join_across_locales(groups: Groups, members: list[int]) -> None:
    alone = _alone_in_locale(groups, members)
    for member in alone[1:]:
        _join_unless_contradicting(groups, alone[0], member)


def _join_unless_contradicting(groups: Groups, first: int, second: int) -> None:
    """Unless both addresses and texts tell the languages apart, one witness is too few against another."""
    one, other = groups.drafts[first], groups.drafts[second]
    facts = [(one.product.sku, other.product.sku), (one.picture, other.picture)]
    is_marked = one.marks != other.marks and (
        one.product.language != other.product.language or one.name == other.name
    )
    if is_marked or not any(ours and theirs and ours != theirs for ours, theirs in facts):
        groups.join_translations(first, second)


def _alone_in_locale(groups: Groups, members: list[int]) -> list[int]:
    """What two products of one locale share identifies neither."""
    roots = defaultdict(set)
    for member in members:
        roots[groups.drafts[member].locale].add(groups.root(member))
    return [member for member in members if len(roots[groups.drafts[member].locale]) == 1]


def _join_switched_translations(groups: Groups, survey: Survey, whole: Mapping[int, int]) -> None:
    """Two pages in different languages that link to each other, and to no other page of that language."""
    sources, links = survey.links.carried_by_at_most(MOST_VERSIONS)
    targets, languages = survey.link_targets[links], survey.language_numbers
    abroad = (targets >= 0) & (languages[sources] != languages[targets])
    reached = defaultdict(set)
    for source, target in zip(sources[abroad].tolist(), targets[abroad].tolist(), strict=True):
        if source in whole and target in whole:
            reached[source, languages[target]].add(target)
    for (source, _), (target, *others) in reached.items():
        if not others and reached.get((target, languages[source])) == {source}:
            _join_unless_contradicting(groups, whole[source], whole[target])
