"""A result as the saved report holds it."""

import json
from dataclasses import asdict
from typing import Any


def as_plain(result: Any) -> dict[str, Any]:
    """Plain dicts, lists, strings, finite numbers and None, from a dataclass."""
    plain: dict[str, Any] = json.loads(json.dumps(asdict(result), allow_nan=False))
    return plain
