"""Keeping other sites out, and uploads off the disk."""

import io
import ipaddress
from collections.abc import Collection
from typing import IO
from urllib.parse import urlsplit

import flask

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self' data:; style-src 'self'; script-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer", browsers would send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class InMemoryRequest(flask.Request):
    """Werkzeug would spool an upload of over 500 kB to a temporary file."""

    def _get_file_stream(self, *_: object, **__: object) -> IO[bytes]:
        return io.BytesIO()


def refuse_strangers(names: Collection[str]) -> None:
    """Refuse a request for a name that is not ours, or a form that another site sent.

    Another site can point its own name at this machine, so names must be known. It cannot do so
    with a bare address.
    """
    request = flask.request
    host = request.headers.get("Host", "")
    if not _is_ours(host, names):
        flask.abort(
            400,
            "This server does not answer to that name. Open the address that it printed, or start "
            "it with `--allow-host NAME`.",
        )
    if request.method in {"GET", "HEAD"}:
        return
    origin = request.headers.get("Origin")
    foreign = origin is not None and origin not in {f"http://{host}", f"https://{host}"}
    if foreign or request.headers.get("Sec-Fetch-Site", "none") not in {"same-origin", "none"}:
        flask.abort(403, "Another site sent this form. Use the one on this page.")


def with_safe_headers(response: flask.Response) -> flask.Response:
    """No content from elsewhere, no framing, and no copy in the browser's cache."""
    response.headers.update(_HEADERS)
    return response


def _is_ours(host: str, names: Collection[str]) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if name not in {"localhost", *(known.lower() for known in names)}:
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
