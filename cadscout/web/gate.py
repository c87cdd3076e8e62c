"""What every request passes first: Host, cross-site, token and size checks."""

from urllib.parse import parse_qs

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cadscout.web.access import Access
from cadscout.web.faults import fault, wants_json
from cadscout.web.rendering import render

MAX_BODY_BYTES = 32 << 20
MAX_SIGN_IN_BYTES = 4096
COOKIE_SECONDS = 30 * 86_400
SIGN_IN = "/sign-in"
HEADERS = {
    # Pictures stay on the makers' servers. Nothing else comes from outside, and nothing inline runs.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src http: https:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


class Gate:
    """ASGI middleware. Routers need no checks of their own, as long as a GET changes nothing."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # Routes know only GET. The server leaves the body out.
        scope = {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope
        request = Request(scope, _limited(receive, MAX_SIGN_IN_BYTES))
        try:
            self._check_origin(request)
            answer = await self._ask_for_token(request) or self._app
        except HTTPException as error:
            answer = fault(request, error.status_code, error.detail)
        return await answer(scope, _limited(receive, MAX_BODY_BYTES), send_guarded)

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "")
        if not self._access.serves(host):
            raise HTTPException(400, f"this server does not answer to the Host {host!r}; see --allow-host")
        is_visit = request.method == "GET" and request.headers.get("sec-fetch-dest") in (None, "document")
        if is_cross_site(request) and not is_visit:
            raise HTTPException(403, "a cross-site request is refused")

    async def _ask_for_token(self, request: Request) -> Response | None:
        """None if the request may go on."""
        access, path = self._access, request.scope["path"]
        if not access.token or path.startswith("/static/"):
            return None
        # Cookies do not tell ports apart, so each server has a name of its own.
        cookie = f"cadscout-{request.headers['host'].rpartition(':')[2].strip(']')}"
        if path == SIGN_IN and request.method == "POST":
            return await self._sign_in(request, cookie)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and access.accepts(token.strip()):
            return None
        if access.accepts_cookie(request.cookies.get(cookie, "")):
            return None
        if wants_json(request):
            response = fault(
                request, 401, "the token is missing or wrong; send `Authorization: Bearer TOKEN`"
            )
        else:
            response = render(request, "sign_in.html", status=401, then=f"{path}?{request.query_params}")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def _sign_in(self, request: Request, cookie: str) -> Response:
        form = parse_qs((await request.body()).decode(errors="replace"))
        then = form.get("then", ["/"])[0]
        if not self._access.accepts(form.get("token", [""])[0].strip()):
            return render(request, "sign_in.html", status=401, then=then, wrong=True)
        # One slash keeps it on this server.
        response = RedirectResponse("/" + then.lstrip("/").removesuffix("?"), 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(cookie, self._access.cookie, COOKIE_SECONDS, httponly=True, secure=secure)
        return response


def is_cross_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site to loopback and over HTTPS, and Origin with any post."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != request.headers["host"].lower()


def _limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def receive_counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, f"the request is larger than the limit of {limit:,} bytes")
        return message

    return receive_counted
