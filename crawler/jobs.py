"""What the user asked to have crawled: start URLs, or a file of sites."""

import base64
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote_to_bytes, urlsplit

from cadscout.crawler.address_column import is_address, with_addresses
from cadscout.database.records import Report, now
from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows
from cadscout.pipelines.rules import RULE_NAMES, SiteRules
from cadscout.pipelines.urls import resolve_page, site_of, typed_url

logger = logging.getLogger(__name__)

COLUMNS = {"url", "brand", "language", "include", "exclude", "budget", "headers", "browser", "accept_terms"}
COLUMNS |= set(RULE_NAMES)
ALIASES = {
    # The likeliest first, since a list of companies may also have a site's name or a postal address.
    **dict.fromkeys(["urls", "start_url", "website", "web_site", "website_url", "company_website"], "url"),
    **dict.fromkeys(["web_site_url", "company_url", "homepage_url", "homepage", "home_page"], "url"),
    **dict.fromkeys(["web_address", "webseite", "web", "www", "domain", "link", "site", "address"], "url"),
    **dict.fromkeys(["maker", "manufacturer"], "brand"),
    **dict.fromkeys(["max_pages", "page_budget"], "budget"),
    **dict.fromkeys(["product_pattern", "product_urls", "product_url_pattern"], "product_pages"),
    **dict.fromkeys(["number_selector", "article_number_selector"], "sku_selector"),
    "file_selector": "files_selector",
    "lang": "language",
    "header": "headers",
    "includes": "include",
    "excludes": "exclude",
}
BrowserChoice = Literal["always", "never"]
YES, NO = ["yes", "y", "true", "on", "1", "1.0", "x"], ["no", "n", "false", "off", "0", "0.0"]
BROWSER_CHOICES: dict[str, BrowserChoice | None] = {
    **dict.fromkeys(["always", "force", *YES], "always"),
    **dict.fromkeys(["never", *NO], "never"),
    **dict.fromkeys(["auto", ""]),
}
MISTYPED = 0.85
"""How much an unknown column must resemble one of ours to be taken for a slip."""
_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:[ \t\xa0]*([^\x00-\x08\x0a-\x1f\x7f]*?)\s*", re.ASCII)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_COUNT = re.compile(r"([1-9]\d*|[1-9]\d{0,2}(?:[., '\u00a0\u202f]\d{3})+)(?:[.,]0{1,2}|\.0{6})?")
_EXPONENT = re.compile(r"\d(\.\d+)?[eE]\+?\d\d?")


@dataclass(frozen=True, kw_only=True)
class SiteJob:
    start_urls: tuple[str, ...]
    bare: bool = False
    """Typed without a scheme, so http will do if https does not answer."""
    brand: str | None = None
    brands: Mapping[str, str] = field(default_factory=dict)
    """In place of `brand` where several share the site: the brand of each start URL."""
    language: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    budget: int | None = None
    browser: BrowserChoice | None = None
    accept_terms: bool = False
    """Forms that ask to accept terms may be sent."""
    rules: SiteRules | None = None
    """None keeps the rules that the catalogue has for the site."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def site(self) -> str:
        return site_of(self.start_urls[0])

    @property
    def signature(self) -> str:
        """Equal for jobs that cover the same pages."""
        return repr((sorted(self.start_urls), sorted(self.include), sorted(self.exclude)))

    def not_crawled(self, cause: str) -> Report:
        return Report(site=self.site, url=self.start_urls[0], finished=now(), failure=cause, problem=cause)


def job_for(
    address: str,
    *,
    brand: str | None = None,
    language: str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    budget: int | None = None,
    headers: Sequence[str] = (),
) -> SiteJob:
    """`headers` are lines such as "Cookie: a=1". A password in the address becomes one of them."""
    typed = typed_url(address)
    secrets = dict(map(_header, headers))
    parts = urlsplit(typed)
    if parts.username is not None:
        pair = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        secrets["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
    return SiteJob(
        start_urls=(resolve_page(typed, typed) or typed,),
        bare="://" not in address,
        brand=brand,
        language=language and language_code(language),
        include=tuple(include),
        exclude=tuple(exclude),
        budget=budget,
        headers=secrets,
    )


def given_jobs(
    urls: str | Iterable[str | SiteJob], headers: Mapping[str, str] | Iterable[str] = ()
) -> list[SiteJob]:
    """The jobs for what a program passes, which no type checker need have seen."""
    given: list[object] = (
        list(urls) if isinstance(urls, Iterable) and not isinstance(urls, str | bytes) else [urls]
    )
    jobs = []
    for site in given:
        if not isinstance(site, str | SiteJob):
            raise InputError(f"a site is given by its address as text, and not as {type(site).__name__}")
        jobs.append(job_for(site) if isinstance(site, str) else site)
    if not (jobs := merge_jobs(jobs)):
        raise InputError("a crawl needs at least one site")
    if not headers:
        return jobs
    if len(jobs) > 1:
        raise InputError("headers go to one site only, so crawl each site that needs them by itself")
    if isinstance(headers, Mapping):
        headers = [f"{name}: {value}" for name, value in headers.items()]
    lines = (
        headers.splitlines()
        if isinstance(headers, str)
        else headers
        if isinstance(headers, Iterable)
        else [""]
    )
    return [replace(jobs[0], headers={**jobs[0].headers, **dict(_header(str(line)) for line in lines)})]


def language_code(text: str) -> str:
    code = text.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(code):
        raise InputError(f"{text!r} is not a language code such as 'de' or 'en-GB'")
    return code


def read_sites(path: Path | str) -> list[SiteJob]:
    """A list of addresses, or a table with a `url` column. Lines that start with # are comments."""
    rows = read_rows(path, ["url"], aliases=ALIASES, plain=True, used=COLUMNS)
    rows = [row for row in rows if not _is_comment(row.get("url"))]
    if all(row.values.keys() == {"url"} and row.get("url") for row in rows) and (
        split := with_addresses(rows, COLUMNS | ALIASES.keys())
    ):
        logger.error("%s has no header row for its columns, so only its addresses are read", path)
        rows = split
    if not any(row.get("url") for row in rows):
        raise rows[0].error("'url' is missing or empty") if rows else InputError(f"{path} lists no site")
    return [_job_from(row) for row in rows if not _is_without_site(row)]


def merge_jobs(jobs: Iterable[SiteJob]) -> list[SiteJob]:
    """One job a site. Its start URLs add up, and each may have a brand of its own."""
    by_site: dict[str, list[SiteJob]] = {}
    for job in jobs:
        by_site.setdefault(job.site, []).append(job)
    return [_merged(same) if same[1:] else same[0] for same in by_site.values()]


def _merged(jobs: list[SiteJob]) -> SiteJob:
    """Brands that share a site share its crawl, which covers what any of them wants. The rest must agree."""
    site, brands, stated = jobs[0].site, dict[str, str](), dict[str, Any]()
    for job in jobs:
        for url, brand in (dict.fromkeys(job.start_urls, job.brand) if job.brand else job.brands).items():
            if brands.setdefault(url, brand) != brand:
                raise InputError(f"{url} is listed twice with different values for 'brand'")
    if len(set(brands.values())) > 1:
        includes, budgets = [job.include for job in jobs], [job.budget or 0 for job in jobs]
        stated = {
            "brand": None,
            "brands": brands,
            "include": tuple(dict.fromkeys(chain(*includes))) if all(includes) else (),
            "exclude": tuple(part for part in jobs[0].exclude if all(part in job.exclude for job in jobs)),
            "budget": sum(budgets) if all(budgets) else None,
        }
    for name in sorted({one.name for one in fields(SiteJob)} - {"start_urls", "bare", "brands", *stated}):
        values = [value for job in jobs if (value := getattr(job, name))]
        if any(value != values[0] for value in values):
            raise InputError(f"{site} is listed twice with different values for '{name}'")
        stated |= {name: values[0]} if values else {}
    urls = tuple(dict.fromkeys(url for job in jobs for url in job.start_urls))
    return replace(jobs[0], start_urls=urls, bare=all(job.bare for job in jobs), **stated)


def _is_comment(address: str | None) -> bool:
    return address is not None and (address.startswith("#") or not address.strip(",;"))


def _is_without_site(row: Row) -> bool:
    """A list of makers may have some with no site. An address in another cell may have slipped there."""
    if row.get("url") or any(is_address(str(cell)) for cell in row.values.values()):
        return False
    logger.error("%s", row.error("it has no address, and is skipped"))
    return True


def _job_from(row: Row) -> SiteJob:
    for column in row.values.keys() - COLUMNS - ALIASES.keys():
        for near in get_close_matches(column, COLUMNS - row.values.keys(), 1, MISTYPED):
            raise row.error(f"there is no column '{column}'; did you mean '{near}'?")
    # A sheet of one column without a header is a plain list, but keeps its quotes and empty cells.
    address = row["url"].rstrip(",;\t").strip('"')
    brand, language, budget = (
        " ".join((row.get("brand") or "").split()),
        row.get("language"),
        row.get("budget"),
    )
    include, exclude = (_entries(row, column, r"[\s|;]+|,(?=\s|/|\*)") for column in ("include", "exclude"))
    headers = _entries(row, "headers", r"[\r\n]+|\s\|\s")
    count = _COUNT.fullmatch(f"{float(budget):f}" if budget and _EXPONENT.fullmatch(budget) else budget or "")
    if budget and not count:
        raise row.error(f"the budget {budget!r} is not a whole number of pages above 0")
    pages = int(re.sub(r"\D", "", count[1])) if count else None
    if (browser := (row.get("browser") or "").strip().lower()) not in BROWSER_CHOICES:
        raise row.error(f"the column 'browser' has {browser!r}, and takes 'always', 'never' or 'auto'")
    if (consent := (row.get("accept_terms") or "no").strip().lower()) not in YES + NO:
        raise row.error(f"the column 'accept_terms' has {consent!r}, and takes 'yes' or 'no'")
    try:
        rules = SiteRules.of({name: " ".join(_entries(row, name, r"[\r\n]+")) for name in RULE_NAMES})
        job = job_for(
            address,
            brand=brand or None,
            language=language,
            include=include,
            exclude=exclude,
            budget=pages,
            headers=headers,
        )
    except InputError as error:
        raise row.error(str(error)) from None
    return replace(job, browser=BROWSER_CHOICES[browser], accept_terms=consent in YES, rules=rules)


def _entries(row: Row, column: str, separator: str) -> list[str]:
    value = row.values.get(column) or ""
    if isinstance(value, dict):
        return [f"{name}: {entry}" for name, entry in value.items()]
    return (
        list(map(str, value))
        if isinstance(value, list)
        else list(filter(None, re.split(separator, str(value))))
    )


def _header(line: str) -> tuple[str, str]:
    if not (match := _HEADER.fullmatch(line)):
        # The line itself may be a secret.
        raise InputError("a header is not of the form 'Name: value'")
    return match[1].title(), match[2]
