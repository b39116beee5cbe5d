"""Runs `mia`, stopping and reporting any contact beyond loopback and any temporary file."""

import random
import secrets
import sys

from mia_core.cli.main import main

# Stands for a cell in an error's message, which must reach neither a page nor the log.
CELL = "Jeanne Secret"
LOCAL = {"127.0.0.1", "localhost", "::1"}
HOST_OF = {
    "socket.connect": lambda arguments: arguments[1][0],
    "socket.bind": lambda arguments: arguments[1][0],
    "socket.sendto": lambda arguments: arguments[1][0],
    "socket.getaddrinfo": lambda arguments: arguments[0],
    "socket.gethostbyname": lambda arguments: arguments[0],
}


def watch(event, arguments):
    if event == "tempfile.mkstemp" or (event in HOST_OF and HOST_OF[event](arguments) not in LOCAL):
        print("INCIDENT", event, arguments, file=sys.stderr, flush=True)
        raise PermissionError(event)


if __name__ == "__main__":
    from mia_core.base import options

    # What the pages do with a result does not depend on how long it took to compute.
    options.DEFAULT_SHADOWS, options.DEFAULT_ROUNDS = 8, 4
    options.DEFAULT_KS = 2, 20, 200
    from stored import assess_once, release

    from mia_core.ui.server import visits

    # The jobs of one test's browser must not slow down the next tests.
    release.assess_release, visits.GRACE_SECONDS = assess_once, 20
    # A shared file's secret seed must not depend on the tests that came before.
    secrets.randbits = lambda bits: random.Random(0).getrandbits(bits)
    sys.addaudithook(watch)
    main()
