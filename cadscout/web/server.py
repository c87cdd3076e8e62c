"""Runs the web app."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import uvicorn

from cadscout.catalog.catalog import Catalog
from cadscout.crawler.jobs import merge_jobs, read_sites
from cadscout.errors import CadscoutError, InputError
from cadscout.web.access import Access
from cadscout.web.app import create_app

USUAL_PORT = 8420
SHUTDOWN_SECONDS = 2


class WebServer:
    """Listens from the start, so that `url` can be announced before `run`.

    Port 0 is any free one; None is the usual one, if that is free.
    """

    def __init__(
        self,
        catalog: Catalog,
        host: str = "127.0.0.1",
        port: int | None = 0,
        token: str | None = None,
        names: Iterable[str] = (),
        sites: Path | None = None,
    ) -> None:
        host = host.strip("[]")
        app = create_app(
            catalog, Access.at(host, token, names), merge_jobs(read_sites(sites)) if sites else ()
        )
        # The first search reads the index into memory, which no visitor should wait for.
        catalog.search("warm", facets=True)
        self._socket = _listen(host, port)
        shown = (
            socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        )
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            )
        )

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(CadscoutError):
            return _listen(host, USUAL_PORT)
        port = 0
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (TypeError, UnicodeError):
        raise InputError(f"{host!r} is not an address to listen on") from None
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise CadscoutError(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from error
    # Connections inherit it. Without it, a body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
