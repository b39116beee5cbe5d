"""Frees the data of browsers that have left.

Streamlit only drops an expired session when it stores another, so the last to leave would stay.
"""

import asyncio
import gc
import time

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Long enough to outlast a lost connection.
GRACE_SECONDS = 120.0
_last_seen: dict[str, float] = {}


def watch_session() -> None:
    if context := get_script_run_ctx():
        _last_seen[context.session_id] = time.monotonic()


async def close_departed_sessions() -> None:
    while True:
        await asyncio.sleep(1)
        server, now, departed = runtime.get_instance(), time.monotonic(), []
        for session, seen in _last_seen.copy().items():
            if server.is_active_session(session):
                _last_seen[session] = now
            elif now - seen > GRACE_SECONDS:
                departed.append(session)
        for session in departed:
            del _last_seen[session]
            server.close_session(session)
        if departed:
            # Closing only marks the session's downloads; this second pass deletes them.
            server.media_file_mgr.remove_orphaned_files()
            # A session is full of cycles, and an idle server never collects by itself.
            gc.collect()
