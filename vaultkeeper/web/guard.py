"""Who may ask: the token, the Host and Origin checks, the cap on bodies, and the headers on every answer."""

import hashlib
import hmac
import re
import secrets
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vaultkeeper.config import Settings
from vaultkeeper.web.answers import refusal

BODY_BYTES = 1_000_000
MCP_PATH = "/mcp"
_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::(?P<port>\d{1,5}))?")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def token_of(settings: Settings, *, renew: bool = False) -> str:
    """Return this machine's token, making one if there is none."""
    file = settings.state / "http-token"
    if not renew and (token := _token_in(file)):
        return token
    from vaultkeeper.system.files import write_atomically
    from vaultkeeper.vault.writer import Writer

    with Writer(settings).locked():
        if not renew and (token := _token_in(file)):  # another server has just made it
            return token
        write_atomically(file, (token := secrets.token_urlsafe(32)).encode())
        file.chmod(0o600)
    return token


def _token_in(file: Path) -> str | None:
    with suppress(OSError, ValueError):
        if len(token := file.read_text("ascii").strip()) >= 32:
            return token
    return None


class Guard:
    """The API and MCP take only the bearer token. A cookie goes to every port, so it opens only the page's files."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return None
        request = HTTPConnection(scope)
        token = token_of(self._settings)
        cookie = _sign_in_cookie(request, token)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if cookie:
                    headers["set-cookie"] = cookie
            await send(message)

        if objection := _objection(request, token):
            return await objection(scope, receive, send_with_headers)
        body = await _body(request, receive)
        if body is None:
            too_large = refusal(413, "too_large", f"A request's body can be {BODY_BYTES:,} bytes at most.")
            return await too_large(scope, receive, send_with_headers)
        waiting: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            if waiting:
                return waiting.pop()
            return await receive()

        return await self._app(scope, replay, send_with_headers)


def _host(request: HTTPConnection) -> str | None:
    """Return the Host header if it names loopback. Another name is a web page's way round the same-origin rule."""
    host = request.headers.get("host", "").lower()
    match = _LOOPBACK.fullmatch(host)
    if match and int(match["port"] or 0) < 65536:
        return host
    return None


def _is_page(request: HTTPConnection) -> bool:
    return not request.scope["path"].startswith(("/api", MCP_PATH)) and request.scope["method"] == "GET"


def _signs_in(request: HTTPConnection, token: str) -> bool:
    return _is_page(request) and _same(request.query_params.get("token", ""), token)


def _cookie_name(request: HTTPConnection) -> str:
    return f"continuum-{request.url.port or 80}"


def _cookie_value(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _sign_in_cookie(request: HTTPConnection, token: str) -> str | None:
    """Return the cookie to set, if this request signs a browser in."""
    if not _host(request) or not _signs_in(request, token):
        return None
    return f"{_cookie_name(request)}={_cookie_value(token)}; Path=/; HttpOnly; SameSite=Strict; Max-Age=31536000"


def _is_known(request: HTTPConnection, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(given.strip(), token):
        return True
    if _signs_in(request, token):
        return True
    return _is_page(request) and _same(request.cookies.get(_cookie_name(request), ""), _cookie_value(token))


def _objection(request: HTTPConnection, token: str) -> Response | None:
    """Return the refusal of a request that may not be answered."""
    host = _host(request)
    if not host:
        return refusal(403, "wrong_host", "This server answers only to localhost and 127.0.0.1.")
    if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return refusal(403, "wrong_origin", "Requests from other sites are refused.")
    if request.scope["path"] == "/api/health" or _is_known(request, token):
        return None
    remedy = "Open the address that `continuum ui` prints, or send its token as `Authorization: Bearer`."
    if _is_page(request):
        answer = Response(f"You are not signed in. {remedy}", 401, media_type="text/plain")
    else:
        answer = refusal(401, "unauthorized", "The token is missing or wrong.", remedy)
    answer.headers["www-authenticate"] = "Bearer"
    return answer


async def _body(request: HTTPConnection, receive: Receive) -> bytes | None:
    """Return the whole body, or None as soon as it proves too large."""
    stated, body = request.headers.get("content-length", ""), bytearray()
    if stated.isdecimal() and (len(stated) > 12 or int(stated) > BODY_BYTES):
        return None
    while len(body) <= BODY_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= BODY_BYTES:
            return bytes(body)
    return None


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())
