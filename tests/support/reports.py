"""Saved reports, and the text of their documents."""

import io
import json
import re

import pypdf

from mia_core.report.render.html import render_html
from mia_core.report.render.pdf import render_pdf
from mia_core.report.saved import open_report, to_json
from mia_core.tables.reading.read import Upload
from support.paths import FIXTURES, ROOT

# Written by the first release from the fictional cohort. Never regenerate it.
FORMAT_1 = FIXTURES / "format_1.json"
SAVED = json.loads(FORMAT_1.read_text())
SCHEMA = json.loads((ROOT / "docs" / "report.schema.json").read_text())


def opened(fields):
    return open_report(Upload("report.json", to_json(fields)))


def pdf_pages(result):
    pages = pypdf.PdfReader(io.BytesIO(render_pdf(result))).pages
    return [re.sub(r"\s", "", page.extract_text()) for page in pages]


def html_body(result):
    return render_html(result).decode().partition("</head><body>")[2]


def holds(later, earlier):
    if isinstance(earlier, dict):
        return all(key in later and holds(later[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds, later, earlier))
    return later == earlier
