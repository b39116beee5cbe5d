"""A conversation, and where its turns fall once a chat template has written it out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, Self, TypeAlias

Messages: TypeAlias = Sequence[Mapping[str, Any]]
# From the private use area, so that no template treats it specially.
_MARK = "\ue000"


@dataclass(frozen=True)
class Written:
    """``spans`` give the characters of each turn's content."""

    text: str
    spans: tuple[tuple[int, int], ...]


class Conversation(str):
    """As a string, it is what was said, which is all that the filter or deduplication need."""

    messages: Messages
    written: Written | None

    def __new__(cls, messages: Messages, written: Written | None = None) -> Self:
        self = super().__new__(cls, "\n".join(turn["content"] for turn in messages))
        self.messages, self.written = messages, written
        return self

    def __getnewargs__(self) -> tuple[Messages, Written | None]:  # type: ignore[override]
        return self.messages, self.written

    def saying(self, contents: Mapping[int, str]) -> "Conversation":
        """With other contents in these turns."""
        turns = enumerate(self.messages)
        return Conversation([{**t, "content": contents.get(n, t["content"])} for n, t in turns])

    def written_by(self, template: Callable[[Messages], str]) -> "Conversation":
        """A template may trim or rewrite a turn, so its place is where changing it shows."""
        text, spans = template(self.messages), []
        for turn in range(len(self.messages)):
            other = template(self.saying({turn: _MARK}).messages)
            start = _shared_start(text, other)
            shared_end = _shared_start(text[start:][::-1], other[start:][::-1])
            spans.append((start, len(text) - shared_end))
        return Conversation(self.messages, Written(text, tuple(spans)))


def as_conversation(value: object) -> Conversation | None:
    """From a list of ``role`` and ``content``; None for anything else."""
    if not isinstance(value, list | tuple):
        return None
    turns = []
    for turn in value:
        if not (isinstance(turn, dict) and isinstance(turn.get("role"), str)):
            return None
        content = turn.get("content") or ""
        if isinstance(content, list) and all(isinstance(part, dict) for part in content):
            parts = [part.get("text") for part in content]
            content = "".join(parts) if all(isinstance(part, str) for part in parts) else None
        if not isinstance(content, str):
            return None
        turns.append({**turn, "content": content.encode(errors="replace").decode()})
    return Conversation(turns)


def turns_to_score(conversations: Sequence[Conversation], *, replies: bool) -> list[list[int]]:
    """The assistant's turns, or all the others.

    A turn that many share, such as a standing instruction, is learnt for everyone and would drown
    the rest. A conversation with no turn of the kind is scored on those that it has.
    """
    times = Counter(c for each in conversations for c in {t["content"] for t in each.messages})
    most, found = max(2, len(conversations) // 20), []
    for conversation in conversations:
        filled = {n: t for n, t in enumerate(conversation.messages) if t["content"].strip()}
        wanted = [n for n, turn in filled.items() if (turn["role"] == "assistant") == replies]
        own = [n for n in wanted if times[filled[n]["content"]] <= most]
        found.append(own or wanted or list(filled))
    return found


def _shared_start(first: str, second: str) -> int:
    return len(commonprefix([first, second]))  # noqa: RUF071
