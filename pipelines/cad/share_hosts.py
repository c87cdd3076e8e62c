"""Turns a link to a file sharing service into the address of the file behind its preview page."""

import base64
import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import unquote

import msgspec

from cadscout.pipelines.urls import host_of, origin


@dataclass(frozen=True)
class ShareRule:
    """data/share_hosts.toml explains the fields."""

    link: str
    direct: str = ""
    hosts: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


@cache
def _rules() -> list[ShareRule]:
    text = files("cadscout.pipelines.cad").joinpath("data", "share_hosts.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text)["rule"], list[ShareRule])


@lru_cache(maxsize=256)
def _matches(url: str) -> list[tuple[ShareRule, re.Match[str]]]:
    rest = url[len(origin(url)) :]
    return [(rule, match) for rule, link in _rules_for(origin(url)) if (match := link.fullmatch(rest))]


@lru_cache(maxsize=256)
def _rules_for(root: str) -> list[tuple[ShareRule, re.Pattern[str]]]:
    host = f".{host_of(root)}"
    own = [rule for rule in _rules() if any(host.endswith(f".{name}") for name in rule.hosts)]
    return [(rule, re.compile(rule.link)) for rule in own or [rule for rule in _rules() if not rule.hosts]]


def share_marks() -> list[str]:
    """Words of which most shared links have one, for a quick first test."""
    return [*(host for rule in _rules() for host in rule.hosts), "drive.google", "onedrive", "sharepoint"]


def is_share(url: str) -> bool:
    return bool(_matches(url))


def addresses_to_try(url: str) -> list[str]:
    """Where the file that a link means may lie, the likeliest first. For most links, the link alone."""
    found = [(rule, match) for rule, match in _matches(url) if rule.direct]
    direct = [_direct(url, rule, match) for rule, match in found]
    return direct if found and found[0][0].hosts else list(dict.fromkeys([*direct, url]))


def shared_folder(url: str) -> str:
    """The folder that a link means, with a closing slash, where the service sends a whole repository."""
    folder = next((match.groupdict().get("folder") for _, match in _matches(url)), None)
    return f"{unquote(folder).strip('/')}/" if folder else ""


def _direct(url: str, rule: ShareRule, match: re.Match[str]) -> str:
    path, _, query = match[0].partition("?")
    kept = (f"{part}&" for part in query.split("&") if part and part.partition("=")[0] not in rule.drop)
    encoded = base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
    values = {"origin": origin(url), "path": path, "query": "".join(kept), "encoded": encoded}
    return rule.direct.format(**values, **match.groupdict()).rstrip("?&")
