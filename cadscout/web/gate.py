"""What every request passes first: Host, cross-site, token and size checks."""

from urllib.parse import parse_qs

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cadscout.pipelines.geometry.limits import MAX_FILE_BYTES
from cadscout.web.access import Access
from cadscout.web.faults import fault, wants_json
from cadscout.web.rendering import render

MAX_BODY_BYTES = 32 << 20
UPLOADS = ("/shape", "/api/search/shape")
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + (16 << 10)
"""The largest file that can be inspected, with the form around it."""
MAX_SIGN_IN_BYTES = 4096
COOKIE_SECONDS = 30 * 86_400
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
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
        limit = MAX_UPLOAD_BYTES if scope["path"] in UPLOADS else MAX_BODY_BYTES
        return await answer(scope, _limited(receive, limit), send_guarded)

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
        onwards = RedirectResponse("/", 303) if path in (SIGN_IN, SIGN_OUT) else None
        if not access.token or path.startswith("/static/"):
            return onwards
        # Cookies do not tell ports apart, so each server has a name of its own.
        cookie = f"cadscout-{request.headers['host'].rpartition(':')[2].strip(']')}"
        if path == SIGN_IN and request.method == "POST":
            return await self._sign_in(request, cookie)
        if path == SIGN_OUT and request.method == "POST":
            signed_out = RedirectResponse(SIGN_IN, 303)
            signed_out.delete_cookie(cookie, httponly=True, secure=request.scope["scheme"] == "https")
            return signed_out
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and access.accepts(token.strip()):
            return onwards
        if access.accepts_cookie(request.cookies.get(cookie, "")):
            request.scope["signed_in"] = True
            return onwards
        if onwards:
            return render(request, "sign_in.html", then="/")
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
