"""What a report can be about."""

from typing import TypeAlias

from mia_core.models.result import ModelAudit
from mia_core.synthetic.result import ReleaseAudit

Audit: TypeAlias = ReleaseAudit | ModelAudit
