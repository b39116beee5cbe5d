"""What a report says, in order. The PDF and the HTML file both lay out these blocks."""

from mia_core.models.result import ModelAudit
from mia_core.report.common.blocks import Block, Text
from mia_core.report.common.terms import Audit
from mia_core.report.model.outline import model_parts
from mia_core.report.release.outline import release_parts


def outline(result: Audit) -> list[Block]:
    first_page, sections = (
        model_parts(result) if isinstance(result, ModelAudit) else release_parts(result)
    )
    blocks = [*first_page, Text("page_break")]
    filled = [(title, found) for title, section in sections.items() if (found := list(section))]
    for place, (title, found) in enumerate(filled, start=1):
        blocks += [Text("section", f"{place}. {title}"), *found]
    return blocks
