"""`bayesrank serve`: open a local web page."""

import argparse
import ipaddress
import threading
import warnings
import webbrowser
from importlib.util import find_spec

from bayesrank._core.errors import BayesrankWarning, InputError
from bayesrank.cli.messages import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine alone)"
    )
    parser.add_argument(
        "--port", type=int, default=8050, help="default: 8050; 0 takes any free one"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name under which the page is reached; repeatable",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: argparse.Namespace) -> None:
    """Serve until interrupted."""
    if missing := [name for name in ("flask", "waitress") if find_spec(name) is None]:
        raise InputError(
            f"The web page needs {' and '.join(missing)}. Install the extra: "
            "pip install 'bayesrank[web]'"
        )
    from bayesrank.web.server import address_of, open_server

    server = open_server(arguments.host, arguments.port, arguments.allow_host)
    if not ipaddress.ip_address(server.effective_host).is_loopback:
        say("warning", "The page has no login or encryption, and others on the network can use it.")
    # Each report holds its own warnings, and users' names do not belong in this terminal.
    warnings.simplefilter("ignore", BayesrankWarning)
    address = address_of(server)
    print(f"bayesrank is at {address} (press Ctrl+C to stop).", flush=True)
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
