"""Starts the dashboard on loopback, or for a team."""

import errno
import ipaddress
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

import click

from mia_core.base.errors import InputError
from mia_core.ui.server import settings, site, streamlit_internals

# Where a server that listens on every address can be reached.
_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_DEFAULT_PORTS = range(8501, 8601)
_PACKAGE = Path(__file__).resolve().parents[1]


def serve(
    address: str, port: int | None, file: Path | None, *, no_login: bool, open_browser: bool
) -> None:
    address, hosting = _numeric(address), None
    if file or no_login:
        hosting = settings.parse(settings.read_file(file) if file else {}, with_login=not no_login)
    site.decide(address, hosting)
    port = _free_port(address, port)
    own = _OWN_ADDRESS.get(address, address)
    url = f"http://[{own}]:{port}" if ":" in own else f"http://{own}:{port}"
    news = f"The dashboard is at {url} (Ctrl+C stops it)."
    if hosting and hosting.login:
        news = f"The dashboard is at {hosting.login.origin}, served from {url} (Ctrl+C stops it)."
        url = hosting.login.origin
    elif hosting:
        news += f" There is no login: anyone who can reach {address} can use it."
    announcement = (own, port), news, url if open_browser else None
    threading.Thread(target=_announce, args=announcement, daemon=True).start()
    # As flags, these outrank any Streamlit setting in the user's environment.
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    if file:
        flags.append(f"--secrets.files={file.absolute()}")
    streamlit_internals.run([str(_app_script()), f"--server.port={port}", *flags])


def _numeric(address: str) -> str:
    try:
        return str(ipaddress.ip_address("127.0.0.1" if address == "localhost" else address))
    except ValueError:
        raise _bad_address(address) from None


def _bad_address(address: str) -> InputError:
    return InputError(
        "{address} is not an IP address of this machine. Give --address one of them, or 0.0.0.0 "
        "for all.",
        address=[address],
    )


def _app_script() -> Path:
    """A wheel carries the dashboard inside the package; a checkout has it beside."""
    packaged = _PACKAGE / "dashboard" / "app.py"
    return packaged if packaged.exists() else _PACKAGE.parent / "app.py"


def _free_port(address: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else _DEFAULT_PORTS:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
            # On Windows this option would let two servers share the port.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            try:
                probe.bind((address, port))
            except OSError as error:
                if error.errno == errno.EADDRNOTAVAIL:
                    raise _bad_address(address) from None
                continue
        return port
    raise InputError("Port {port} is not available. Choose another with --port.", port=str(port))


def _announce(server: tuple[str, int], news: str, url_to_open: str | None) -> None:
    while True:
        try:
            socket.create_connection(server).close()
            break
        except OSError:
            time.sleep(0.1)
    click.echo(news, err=True)
    if url_to_open:
        webbrowser.open(url_to_open)
