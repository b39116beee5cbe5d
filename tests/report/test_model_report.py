import json
import re

import jsonschema
import pytest
from support.paths import FIXTURES
from support.reports import SCHEMA, holds, html_body, opened, pdf_pages
from support.samples import mia, score_table

import mia_core
from mia_core.base.i18n import number, use_language

CASES = {
    "fail": lambda: score_table(0.3, shadows=2, reference=True),
    "pass": lambda: score_table(0, 4000),
    "inconclusive": lambda: score_table(0, 40).eval("loss = loss - 9"),
}


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("verdict", CASES)
def test_a_model_report_is_saved_reopened_and_drawn(verdict, language):
    saved = mia_core.audit_scores(CASES[verdict]()).to_dict()
    assert saved["verdict"] == verdict
    jsonschema.validate(saved, SCHEMA)
    result = opened(saved)
    assert result.to_dict() == saved
    with use_language(language):
        for text in (" ".join(pdf_pages(result)), html_body(result)):
            assert number(saved["attacks"][-1]["auc"], 2) in text
            assert "28/2024" in text
            assert not re.search("release(?!d)|synthétique", text)


def test_a_format_1_report_on_a_model_opens_whole():
    stored = json.loads((FIXTURES / "model_format_1.json").read_text())
    assert holds(opened(stored).to_dict(), stored)
    assert "Defences tried" in html_body(opened(stored))


def test_render_takes_a_model_report_and_verify_explains_when_it_cannot(tmp_path):
    path = tmp_path / "report.json"
    saved = mia_core.audit_scores(CASES["fail"]()).to_dict()
    path.write_text(json.dumps(saved))
    assert mia("render", path).stdout.startswith("Fail: this model")
    path.write_text(json.dumps(saved | {"model": saved["model"] | {"kind": "language_model"}}))
    assert "on a model" in mia("verify", path, "--members", path, "--holdout", path).stderr
    path.write_text(json.dumps(saved | {"attacks": []}))
    assert "damaged" in mia("render", path).stderr
