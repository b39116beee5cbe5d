"""What the pages say and keep. How they look, and what reaches the network, needs a browser."""

import json

import pytest
import streamlit as st
from support.pages import Pages
from support.reports import FORMAT_1, SAVED
from support.samples import noisy_copy, people, three_tables, write_csvs

from mia_core.base.policy import LIMITS
from mia_core.ui.server import site, streamlit_internals


@pytest.fixture
def pages(monkeypatch):
    # There is no server, so `app.py` only runs its page.
    monkeypatch.setattr(st, "App", lambda main, **server: main())
    monkeypatch.setattr(site, "prepare", lambda: None)
    monkeypatch.setattr(streamlit_internals, "current_session", lambda: None)
    return Pages()


def test_a_bad_upload_gets_a_message_and_loses_nothing(pages, tmp_path):
    (tmp_path / "nothing.csv").write_text("\n")
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.upload("members", tmp_path / "nothing.csv")
    assert "nothing.csv is empty" in pages.text
    for page in ("data", "protection", "hidden_rate", "attacks", "explore", "compare", "report"):
        pages.open(page)
        assert "no result, because nothing.csv was refused" in pages.lead
    pages.open("data")
    pages.click("Go back to that file")
    assert "120 members" in pages.lead


def test_a_column_is_matched_another_declared_and_every_limit_then_counts(pages, tmp_path):
    release = people(700, 2).rename(columns={"income": "zz"})
    release = release.assign(zz=release["zz"] ** 0.37, token=people(700, 3)["weight"] ** 3)
    tables = {"members": people(700, 0), "holdout": people(800, 1), "synthetic": release}
    pages.upload_all(write_csvs(tables, tmp_path))
    assert "no real column matches them for sure: “zz”, “token”" in pages.lead
    pages.open("protection")
    assert "Inconclusive" in pages.lead
    [folded] = pages.app.expander
    assert len(folded.get("plotly_chart")) == len(pages.app.get("plotly_chart")) > 0

    pages.open("data")
    for name, choice in (("zz", list(tables["members"]).index("income")), ("token", -1)):
        pages.widget("selectbox", "Correct a released column").set_value(name)
        pages.widget("selectbox", "It stands for").set_value(choice)
        pages.click("Save")
    assert "Matched by you, compared by rank" in pages.text
    pages.open("attacks")
    assert "Pass" in pages.lead
    assert "nobody's data went into “token”" in pages.lead

    assert [box.label for box in pages.app.text_input] == [x.label for x in LIMITS.values()]
    pages.widget("text_input", "Lowest protection").set_value("100")
    pages.run()
    pages.open("protection")
    assert "Inconclusive" in pages.lead


def test_uploaded_releases_are_ranked(pages, tmp_path):
    tables = three_tables(300)
    pages.upload_all(write_csvs(tables, tmp_path))
    pages.open("compare")
    assert "two releases or more" in pages.lead
    rivals = {"copied": noisy_copy(tables["members"], 0, 0.01), "fresh": people(300, 7)}
    pages.upload("rivals", *write_csvs(rivals, tmp_path).values())
    assert "“fresh.csv”" in pages.lead
    assert "copied.csv  Fail" in pages.text


def test_every_page_shows_a_format_1_report_and_a_second_one_shows_the_changes(pages, tmp_path):
    (tmp_path / "other.json").write_text("{}")
    (tmp_path / "later.json").write_text(json.dumps({**SAVED, "date": "2031-01-01"}))
    pages.open("report")
    pages.upload("saved", tmp_path / "other.json")
    assert "other.json is not a report" in pages.text
    pages.upload("saved", FORMAT_1)
    pages.upload("second", tmp_path / "later.json")
    assert "2031-01-01" in pages.text
    for page, text in {
        "data": "Its data is not here",
        "protection": "46 out of 100",
        "hidden_rate": "Hidden Rate is 78.8",
        "attacks": "Fail",
        "explore": "No k up to 100",
        "compare": "“simulated.csv” is the safest",
    }.items():
        pages.open(page)
        assert text in pages.lead
