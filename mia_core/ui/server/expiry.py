"""Frees the data of browsers that have left.

Streamlit would keep the last to leave: it only drops an expired session when it stores another,
and its main loop holds on to the last one that it served, even once closed.
"""

import asyncio
import gc
import time
from dataclasses import dataclass

from mia_core.ui.server import streamlit_internals
from mia_core.ui.server.streamlit_internals import SessionState

# Long enough to outlast a lost connection.
GRACE_SECONDS = 120.0


@dataclass
class _Visit:
    state: SessionState
    last_seen: float


_visits: dict[str, _Visit] = {}


def watch_session() -> None:
    if current := streamlit_internals.current_session():
        session, state = current
        _visits[session] = _Visit(state, time.monotonic())


async def close_departed_sessions() -> None:
    while True:
        await asyncio.sleep(1)
        if departed := _departed():
            for session in departed:
                streamlit_internals.close_session(session, _visits.pop(session).state)
            # A session is full of cycles, and an idle server may never collect by itself.
            gc.collect()


def _departed() -> list[str]:
    now, visits = time.monotonic(), _visits.copy()
    for session, visit in visits.items():
        if streamlit_internals.is_connected(session):
            visit.last_seen = now
    return [session for session, visit in visits.items() if now - visit.last_seen > GRACE_SECONDS]
