"""What a Scrapy project's own settings mean for cadscout. docs/scrapy.md has the table."""

import logging
import os
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings

from cadscout.config import PREFIX, Config
from cadscout.crawler.http.downloader import ScrapySender
from cadscout.crawler.http.fetcher import Web
from cadscout.crawler.http.handler import schemes_with_own_handler

logger = logging.getLogger(__name__)

OWN_PRIORITY = 1
"""Of the spider's defaults: above Scrapy's, and below anything that a project or an add-on sets."""
COUNTERPARTS = {
    "DOWNLOAD_TIMEOUT": "timeout",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "concurrency",
    "RETRY_TIMES": "retries",
    "DEPTH_LIMIT": "depth_limit",
}
_FRONTIER = "the spider keeps its own queue in the catalogue, and goes on from there after a stop"
_NO_CALLBACKS = "the spider's responses pass no spider middleware; see CADSCOUT_PAGE_PIPELINES"
_REDIRECTS = "the spider follows up to 10 redirects itself, checking each step"
_TRANSPORT = "the spider makes its own connections unless DOWNLOAD_HANDLERS names a handler"
ALWAYS_ON = {
    "ROBOTSTXT_OBEY": "robots.txt is always obeyed",
    "REDIRECT_ENABLED": _REDIRECTS,
    "METAREFRESH_ENABLED": "a refresh is followed like any link",
    "REFERER_ENABLED": "the linking page is always named, as a browser names it",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a page that is cut short is never read",
    "DOWNLOAD_VERIFY_CERTIFICATES": "certificates are always checked; SSL_CERT_FILE names other authorities",
    "COMPRESSION_ENABLED": _TRANSPORT,
}
"""Why it has no effect to turn these off."""
FIXED = {
    **dict.fromkeys(
        ["ROBOTSTXT_USER_AGENT", "ROBOTSTXT_PARSER"], "robots.txt is read by RFC 9309, for cadscout"
    ),
    **dict.fromkeys(["JOBDIR", "SCHEDULER", "SCHEDULER_PRIORITY_QUEUE", "DUPEFILTER_CLASS"], _FRONTIER),
    **dict.fromkeys(["DEPTH_PRIORITY", "RETRY_PRIORITY_ADJUST"], "the spider fetches likely products first"),
    **dict.fromkeys(["SPIDER_MIDDLEWARES", "HTTPERROR_ALLOW_ALL", "HTTPERROR_ALLOWED_CODES"], _NO_CALLBACKS),
    **dict.fromkeys(["REDIRECT_MAX_TIMES", "REDIRECT_HTTP_CODES"], _REDIRECTS),
    **dict.fromkeys(
        ["DOWNLOAD_TLS_MIN_VERSION", "DOWNLOAD_TLS_MAX_VERSION", "DOWNLOAD_WARNSIZE"], _TRANSPORT
    ),
    **dict.fromkeys(["DOWNLOADER_CLIENT_TLS_CIPHERS", "DOWNLOADER_CLIENTCONTEXTFACTORY"], _TRANSPORT),
    **dict.fromkeys(["DNS_RESOLVER", "TWISTED_DNS_RESOLVER", "DNS_TIMEOUT"], _TRANSPORT),
    "REFERRER_POLICY": ALWAYS_ON["REFERER_ENABLED"],
    "COOKIES_DEBUG": "each site has a cookie jar of its own, which is never logged",
    "URLLENGTH_LIMIT": "an address may have 2,083 characters",
    "CONCURRENT_REQUESTS_PER_IP": "the limit holds for each host; see CONCURRENT_REQUESTS_PER_DOMAIN",
}
"""Why it has no effect to change these."""


def project_config(settings: BaseSettings) -> Config:
    """The `CADSCOUT_*` settings, and for those not given the Scrapy counterparts that the project sets."""
    stated = {option: settings[name] for name, option in COUNTERPARTS.items() if _is_set(settings, name)}
    # To Scrapy, 0 means that there is no limit.
    defaults = {option: value for option, value in stated.items() if option == "retries" or float(value or 0)}
    if not settings.getbool("RETRY_ENABLED"):
        defaults["retries"] = 0
    if _is_set(settings, "DOWNLOAD_DELAY"):
        # Scrapy's downloader keeps that delay, with its jitter.
        defaults["delay"] = 0
    given = {
        name.removeprefix(PREFIX).lower() for name in (*settings, *os.environ) if name.startswith(PREFIX)
    }
    config = Config.load(settings, **{option: defaults[option] for option in defaults.keys() - given})
    if config.inspect:
        logger.warning("CADSCOUT_INSPECT has no effect under Scrapy: run `cadscout inspect` after the crawl.")
    return config


def project_web(crawler: Crawler, config: Config, *, scrapy_cookies: bool) -> Web:
    """The network as the project reaches it. Without `scrapy_cookies`, each site has a jar of its own."""
    settings = crawler.settings
    web = Web(ScrapySender(crawler, scrapy_cookies=scrapy_cookies).send, config, settings["USER_AGENT"])
    web.keeps_cookies = settings.getbool("COOKIES_ENABLED") and not scrapy_cookies
    web.retried_statuses = frozenset(map(int, settings.getlist("RETRY_HTTP_CODES")))
    if _is_set(settings, "RETRY_TIMES"):
        web.retries_after_hiccup = config.retries
    return web


def without_effect(settings: BaseSettings) -> dict[str, str]:
    """The settings of the project that the `manufacturer` spider does not follow, each with the reason."""
    changed = {
        name: why for name, why in ALWAYS_ON.items() if _is_set(settings, name) and not settings.getbool(name)
    }
    changed |= {
        name: why
        for name, why in FIXED.items()
        if _is_set(settings, name) and _foreign(settings[name]) != vars(default_settings).get(name)
    }
    if schemes_with_own_handler(settings):
        return {name: why for name, why in changed.items() if why != _TRANSPORT}
    return changed


def _is_set(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > OWN_PRIORITY


def _foreign(value: Any) -> Any:
    """A setting's value, without the components that cadscout's add-on puts into it."""
    if isinstance(value, BaseSettings | dict):
        return {key: order for key, order in value.items() if not str(key).startswith("cadscout.")}
    return value
