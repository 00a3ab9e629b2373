"""Serving the page with waitress."""

import socket
import sys
from collections.abc import Collection

import waitress
from waitress.server import BaseWSGIServer

from bayesrank._core.errors import InputError
from bayesrank.web.app import create_app
from bayesrank.web.limits import MAX_REQUEST_BYTES

_THREADS = 8
# Up to here the page itself explains its limit; past it, waitress refuses without reading on.
_LARGEST_BODY = 2 * MAX_REQUEST_BYTES


def open_server(host: str, port: int, allowed_hosts: Collection[str] = ()) -> BaseWSGIServer:
    """A waitress server that listens already. Its `run` answers until it is interrupted."""
    if not 0 <= port <= 65535:
        raise InputError(f"`port=` is {port}. Give a number from 0 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror or error}. Check `host=`, or "
            "choose another `port=`; 0 takes any free one."
        ) from None
    return waitress.create_server(
        create_app(allowed_hosts=[host, *allowed_hosts]),
        sockets=[listener],
        threads=_THREADS,
        ident="bayesrank",
        max_request_body_size=_LARGEST_BODY,
        # Past these sizes, waitress would spool requests and responses to temporary files.
        inbuf_overflow=sys.maxsize,
        outbuf_overflow=sys.maxsize,
    )


def address_of(server: BaseWSGIServer) -> str:
    """Where a browser on this machine finds the page."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(server.effective_host, server.effective_host)
    return f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}/"
