import secrets
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cadscout import Catalog
from cadscout.indexers import updating
from tests.services import Meilisearch, OpenSearch, need_module


@pytest.fixture(scope="package")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture(scope="package")
def meilisearch():
    with Meilisearch() as server:
        yield server


class Relay(ThreadingHTTPServer):
    """A proxy before a real engine. `interfere(request)` may answer with a status and a body in its place."""

    daemon_threads = True

    def __init__(self, port, as_elasticsearch=False):
        super().__init__(("127.0.0.1", 0), Relayed)
        self.target, self.as_elasticsearch = port, as_elasticsearch
        self.interfere = lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class Relayed(BaseHTTPRequestHandler):
    def relay(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.is_write = self.command != "GET" and ("_bulk" in self.path or "/documents" in self.path)
        status, body = self.server.interfere(self) or self.forward()
        self.send_response(status)
        self.send_header("Content-Type", "application/json" if body.startswith(b"{") else "text/html")
        if self.server.as_elasticsearch:
            self.send_header("X-Elastic-Product", "Elasticsearch")
            body = b"{}" if self.path == "/" else body
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST = do_PATCH = relay  # noqa: N815

    def forward(self):
        kind = "x-ndjson" if "ndjson" in (self.headers["Content-Type"] or "") else "json"
        headers = {
            "Content-Type": f"application/{kind}",
            "Authorization": self.headers["Authorization"] or "",
        }
        with closing(HTTPConnection("127.0.0.1", self.server.target)) as connection:
            connection.request(self.command, self.path, self.body or None, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def log_message(self, *args):
        pass


class Index:
    """A new index, which `url` reaches through a relay and the test looks at directly."""

    def __init__(self, server, relay):
        self.server, self.relay = server, relay
        self.name = f"test-{secrets.token_hex(4)}"
        self.url = server.url(self.name).replace(f":{server.port}/", f":{relay.server_port}/")
        self.is_meilisearch = isinstance(server, Meilisearch)
        self.path = f"/indexes/{self.name}" if self.is_meilisearch else f"/{self.name}"

    def ask(self, method, path="", body=None):
        return self.server.ask(method, self.path + path, body)

    def documents(self):
        if self.is_meilisearch:
            found = self.ask("GET", "/documents?limit=5000").get("results", [])
        else:
            hits = self.ask("GET", "/_search?size=5000&ignore_unavailable")["hits"]["hits"]
            found = [hit["_source"] for hit in hits]
        return {document["id"]: document for document in found}

    def names(self):
        return sorted(document["name"] for document in self.documents().values())

    def search(self, words, facet):
        """The ids found, and the facet's counts."""
        if self.is_meilisearch:
            reply = self.ask("POST", "/search", {"q": words, "facets": [facet]})
            return [hit["id"] for hit in reply["hits"]], reply["facetDistribution"][facet]
        query = {"query": {"multi_match": {"query": words}}, "aggs": {"a": {"terms": {"field": facet}}}}
        reply = self.ask("POST", "/_search", query)
        counts = {bucket["key"]: bucket["doc_count"] for bucket in reply["aggregations"]["a"]["buckets"]}
        return [hit["_id"] for hit in reply["hits"]["hits"]], counts


@pytest.fixture(params=["opensearch", "elasticsearch", "meilisearch"])
def index(request, monkeypatch):
    """There is no Elasticsearch to install, so its client talks to OpenSearch with the headers adapted."""
    is_elasticsearch = request.param == "elasticsearch"
    if is_elasticsearch:
        need_module("elasticsearch")
    monkeypatch.setattr(updating, "PAUSES", (0.01, 0.01))
    server = request.getfixturevalue("opensearch" if is_elasticsearch else request.param)
    with Relay(server.port, is_elasticsearch) as relay:
        made = Index(server, relay)
        yield made
        made.ask("DELETE")
        relay.shutdown()


@pytest.fixture
def catalog(location):
    with Catalog(location, create=True) as opened:
        yield opened
