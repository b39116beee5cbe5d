"""The public interface is what its manual says."""

import ast
import inspect
import pickle
import re

import pypdf
import pytest
from support.paths import ROOT
from support.samples import flags, mia, score_table, three_tables, write_csvs

import mia_core
from mia_core.report.public import ModelReport, ReleaseReport

MANUAL = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
OWNERS = {name: getattr(mia_core, name) for name in ("Guard", "Monitor", "Randomiser")}


def documented():
    """Each signature in a block of the manual, as a function with that signature."""
    for block in re.findall(r"```pyi\n(.*?)```", MANUAL, re.DOTALL):
        for name, parameters in re.findall(r"^([\w.]+)(\(.*?\))$", block, re.MULTILINE | re.DOTALL):
            yield (
                name,
                eval(f"lambda {ast.unparse(ast.parse(f'def f{parameters}: ...').body[0].args)}: 0"),
            )


def parameters_of(function):
    found = inspect.signature(function).parameters.values()
    return [(p.name, p.kind, p.default) for p in found if p.name != "self"]


@pytest.mark.parametrize(("name", "written"), dict(documented()).items())
def test_each_documented_signature_is_the_real_one(name, written):
    owner, _, member = name.rpartition(".")
    owners = {"": [mia_core], "result": [ReleaseReport, ModelReport]}.get(owner) or [OWNERS[owner]]
    for found in owners:
        assert parameters_of(getattr(found, member)) == parameters_of(written)


def test_all_that_is_public_is_documented():
    methods = {f"{name}.{m}" for name, kind in OWNERS.items() for m in vars(kind) if m[0] != "_"}
    assert {*mia_core.__all__, *methods} - dict(documented()).keys() == {"InputError"}


def test_a_result_has_a_short_repr_and_writes_the_commands_documents(tmp_path):
    paths = write_csvs(three_tables(), tmp_path)
    result = mia_core.audit(**paths)
    assert repr(result).startswith(f"ReleaseReport(verdict='{result.to_dict()['verdict']}', ")
    assert len(repr(result)) < 150
    assert pickle.loads(pickle.dumps(result)) == result

    expected = {kind: tmp_path / f"command.{kind}" for kind in ("pdf", "html")}
    mia("audit", *flags(paths | expected), "--lang", "fr")
    result.write_pdf(tmp_path / "r.pdf", lang="fr")
    result.write_html(str(tmp_path / "r.html"), lang="fr")
    for kind, path in expected.items():
        assert (tmp_path / f"r.{kind}").read_bytes() == path.read_bytes()


def test_a_report_is_never_written_over_an_input(tmp_path):
    path = write_csvs({"losses": score_table(1)}, tmp_path)["losses"]
    result, content = mia_core.audit_scores(path), path.read_bytes()
    assert repr(result).startswith("ModelReport(verdict='fail', ")
    with pytest.raises(mia_core.InputError, match="already an input"):
        result.write_pdf(path)
    with pytest.raises(mia_core.InputError, match="not a valid lang"):
        result.write_pdf(tmp_path / "r.pdf", lang="de")
    result.write_pdf(tmp_path / "r.pdf")
    assert "Fail: this model" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert path.read_bytes() == content
