"""Finds out which engine is at an address, and loads its client."""

from http.client import HTTPException
from importlib import import_module
from urllib.error import HTTPError
from urllib.request import urlopen

from cadscout.extras import needs_extra
from cadscout.indexers.address import ENGINES, IndexAddress
from cadscout.indexers.engine import Engine, EngineError, unreachable

GREETING_SECONDS = 10
GREETING_BYTES = 4096
# What each says to a caller without credentials, in its headers or its body.
SIGNS = {
    "opensearch": "opensearch",
    "x-elastic-product": "elasticsearch",
    'realm="security"': "elasticsearch",
    "meilisearch": "meilisearch",
}


def connect(address: IndexAddress) -> Engine:
    name = address.engine or _recognise(address)
    with needs_extra(name, f"feeding {name}"):
        module = import_module(f"cadscout.indexers.{name}")
    engine: Engine = module.Client(address)
    return engine


def _recognise(address: IndexAddress) -> str:
    greeting = _greeting(address.server + "/").lower()
    for sign, name in SIGNS.items():
        if sign in greeting:
            return name
    raise EngineError(f"cannot tell which engine this is; put one of {'+, '.join(ENGINES)}+ before the URL")


def _greeting(url: str) -> str:
    try:
        try:
            response = urlopen(url, timeout=GREETING_SECONDS)
        except HTTPError as answer:
            response = answer
        with response:
            return f"{response.headers}{response.read(GREETING_BYTES).decode(errors='replace')}"
    except (OSError, HTTPException) as error:
        raise unreachable(error) from error
