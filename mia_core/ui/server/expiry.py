"""Frees the data of browsers that have left.

Streamlit would keep the last to leave: it only drops an expired session when it stores another,
and its main loop holds on to the last one that it served, even once closed.
"""

import asyncio
import gc
import time
from dataclasses import dataclass

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

# Long enough to outlast a lost connection.
GRACE_SECONDS = 120.0


@dataclass
class _Visit:
    state: SessionState
    last_seen: float


_visits: dict[str, _Visit] = {}


def watch_session() -> None:
    context = get_script_run_ctx()
    if context and (session := runtime.get_instance().get_app_session(context.session_id)):
        _visits[session.id] = _Visit(session.session_state, time.monotonic())


async def close_departed_sessions() -> None:
    while True:
        await asyncio.sleep(1)
        if departed := _departed():
            for session in departed:
                _close(session)
            # Closing only marks the session's downloads; this second pass deletes them.
            runtime.get_instance().media_file_mgr.remove_orphaned_files()
            # A session is full of cycles, and an idle server may never collect by itself.
            gc.collect()


def _departed() -> list[str]:
    now, visits = time.monotonic(), _visits.copy()
    for session, visit in visits.items():
        if runtime.get_instance().is_active_session(session):
            visit.last_seen = now
    return [session for session, visit in visits.items() if now - visit.last_seen > GRACE_SECONDS]


def _close(session: str) -> None:
    runtime.get_instance().close_session(session)
    # Its own `clear` would leave the widgets' callbacks, which hold tables.
    SessionState.__init__(_visits.pop(session).state)
