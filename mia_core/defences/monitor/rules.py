"""Rules that flag extraction patterns in a stream of requests, and a rate limit."""

import hashlib
import math
import threading
import time as clock
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from mia_core.base.options import DEFAULT_RATE_LIMIT, check_number, check_text, check_whole
from mia_core.defences.guard.filter import Guard
from mia_core.texts.words import words

# A pattern is this many requests of one kind, among a client's latest within the hour.
PATTERN = 30
HOT = 1.3
FILTER_HITS = 3
_REMEMBERED = 100
_HOUR, _MINUTE = 3600, 60
_GREEDY = 0.1
_TEMPLATE_WORDS = 3
_ENDINGS = (*".?!:;)]}`\"'\u00bb\u201d\u2026\u3002\uff1f\uff01",)


@dataclass(frozen=True)
class Decision:
    """``allowed`` is the rate limit's answer. ``reasons`` are the rules that the client meets."""

    allowed: bool
    reasons: tuple[str, ...]


class _Request(NamedTuple):
    """All that is kept of a request: its prompt only as digests."""

    time: float
    prompt: bytes
    template: bytes | None
    is_hot: bool
    is_completion: bool


@dataclass
class _Client:
    served: deque[float]
    requests: deque[_Request] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))
    hits: deque[float] = field(default_factory=lambda: deque(maxlen=FILTER_HITS))


class Monitor:
    """``rate_limit`` is in requests a minute, for each client. It is safe to share between threads.

    Memory is bounded: past ``most_clients``, the client that has been silent longest is forgotten.
    With a ``guard``, a prompt that quotes the corpus counts as a hit of the filter.
    """

    def __init__(
        self,
        *,
        rate_limit: int = DEFAULT_RATE_LIMIT,
        most_clients: int = 10_000,
        guard: Guard | None = None,
    ) -> None:
        self._rate_limit = check_whole("rate_limit", rate_limit, 1)
        self._most_clients, self._guard = check_whole("most_clients", most_clients, 1), guard
        self._clients: OrderedDict[bytes, _Client] = OrderedDict()
        self._lock = threading.Lock()

    def observe(
        self, client: str, prompt: str, temperature: float, *, time: float | None = None
    ) -> Decision:
        """Call it before answering. ``time`` is in seconds, and is now by default."""
        check_number("temperature", temperature, 0, math.inf)
        said, is_open = words(check_text("prompt", prompt)), not prompt.rstrip().endswith(_ENDINGS)
        has_template = is_open and len(said) >= _TEMPLATE_WORDS
        is_quoting = self._guard is not None and self._guard.blocks(prompt)
        with self._lock:
            state = self._state(client)
            now = clock.time() if time is None else check_number("time", time, -1e18, 1e18)
            # A clock that steps back must not reopen the limit.
            now = max(now, state.requests[-1].time) if state.requests else now
            request = _Request(
                now,
                _digest(" ".join(said)),
                _digest(" ".join(said[:_TEMPLATE_WORDS])) if has_template else None,
                temperature >= HOT,
                is_open and temperature <= _GREEDY,
            )
            state.requests.append(request)
            allowed = len(state.served) < self._rate_limit or now - state.served[0] >= _MINUTE
            if allowed:
                state.served.append(now)
            reasons = ("volume",) * (not allowed) + _patterns(state, request)
            return Decision(allowed, reasons + (_hit(state) if is_quoting else ()))

    def note_blocked(self, client: str) -> tuple[str, ...]:
        """Call it when the filter has blocked the reply to this client's latest request."""
        with self._lock:
            state = self._state(client)
            return _hit(state) if state.requests else ()

    def _state(self, client: str) -> _Client:
        key = _digest(str(client))
        if key not in self._clients:
            self._clients[key] = _Client(deque(maxlen=self._rate_limit))
        self._clients.move_to_end(key)
        if len(self._clients) > self._most_clients:
            self._clients.popitem(last=False)
        return self._clients[key]


def _patterns(state: _Client, last: _Request) -> tuple[str, ...]:
    if len(state.requests) < PATTERN:
        return ()
    recent = [request for request in state.requests if last.time - request.time < _HOUR]
    counts = {
        "temperature": sum(request.is_hot for request in recent),
        "repetition": sum(request.prompt == last.prompt for request in recent),
        "template": len({r.prompt for r in recent if r.template and r.template == last.template}),
        "completion": len({request.prompt for request in recent if request.is_completion}),
    }
    return tuple(rule for rule, count in counts.items() if count >= PATTERN)


def _hit(state: _Client) -> tuple[str, ...]:
    """One hit may be a false alarm, but a greedy completion needs only one query."""
    last = state.requests[-1]
    state.hits.append(last.time)
    is_repeated = len(state.hits) == FILTER_HITS and last.time - state.hits[0] < _HOUR
    return ("filter",) * (is_repeated or last.is_completion)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
