"""What the pages say and keep. How they look, and what reaches the network, needs a browser."""

import json

import pandas as pd
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from support.families import families, unnamed
from support.reports import FORMAT_1, SAVED
from support.samples import noisy_copy, people, three_tables, write_csvs

from mia_core.base.policy import LIMITS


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
    folded = sum(len(each.get("plotly_chart")) for each in pages.app.expander)
    assert folded == len(pages.app.get("plotly_chart")) > 0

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
    pages.click("Judge them together")
    assert "“copied.csv” fails on its own" in pages.text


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


def test_a_live_audit_is_compared_with_an_earlier_report(pages, tmp_path):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("report")
    pages.upload("second", FORMAT_1)
    assert "Second: this audit" in pages.text
    assert "Why this verdict" in pages.text


def test_one_bad_release_is_named_and_the_others_are_still_ranked(pages, tmp_path):
    pages.upload_all(write_csvs(three_tables(300), tmp_path))
    (tmp_path / "other").mkdir()
    namesake = tmp_path / "other" / "synthetic.csv"
    namesake.write_text("\n")
    pages.open("compare")
    pages.upload("rivals", namesake, write_csvs({"fresh": people(300, 7)}, tmp_path)["fresh"])
    assert "“fresh.csv”" in pages.lead
    assert "synthetic.csv  Fail" in pages.text
    pages.open("report")
    assert "Left out of the comparison: “synthetic.csv (2)”" in pages.text


@pytest.mark.parametrize("typed", ["", "abc", "101", "nan"])
def test_a_limit_that_is_no_number_changes_nothing(pages, tmp_path, typed):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("report")
    pages.widget("text_input", "Lowest protection").set_value(typed)
    report = json.loads(pages.download("Download the JSON"))
    assert report["parameters"]["policy"]["min_protection"] == 80
    assert "It stays at 80" in pages.text


def test_without_a_holdout_every_page_shows_the_same_fail(pages, tmp_path):
    members = people(200, 0)
    pages.upload_all(write_csvs({"members": members, "synthetic": members[:150]}, tmp_path))
    for page in ("protection", "hidden_rate", "attacks", "report"):
        pages.open(page)
        assert "Fail: this release" in pages.text


def test_a_cut_and_a_purpose_go_with_the_members(pages, tmp_path):
    files = write_csvs({**three_tables(), "other": people(90, 5)}, tmp_path)
    pages.upload_all({part: files[part] for part in ("members", "synthetic")})
    pages.click("Cut the table")
    pages.open("report")
    pages.widget("text_input", "Purpose").set_value("Research")
    pages.run()
    pages.open("data")
    assert "was cut into" in pages.text
    pages.upload("members", files["other"])
    assert "was cut into" not in pages.text
    pages.open("report")
    assert json.loads(pages.download("Download the JSON"))["context"]["purpose"] == ""


def test_a_workbook_that_awaits_its_sheet_can_be_forgotten(pages, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name in ("2023", "2024"):
            people(30, 0).to_excel(writer, sheet_name=name, index=False)
    pages.upload("members", tmp_path / "book.xlsx")
    assert "--sheet" not in pages.text
    pages.click("Forget my data")
    assert "book.xlsx" not in pages.text


def test_a_corrected_list_of_k_runs_and_a_new_limit_outdates_the_sweep(pages, tmp_path):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("explore")
    pages.widget("text_input", "Repeats").set_value("1")
    for ks in ("3, x", "7"):
        pages.widget("text_input", "Values of k").set_value(ks)
        pages.click("Run the sweep")
    pages.open("report")
    sweep = json.loads(pages.download("Download the JSON"))["sweep"]
    assert [point["k"] for point in sweep["points"]] == [7]
    pages.widget("text_input", "Lowest protection").set_value("70")
    assert json.loads(pages.download("Download the JSON"))["sweep"] is None
    assert "The sweep is out of date, so it is left out" in pages.text


def test_an_answer_about_dates_holds_for_the_file_that_was_asked_about(pages, tmp_path):
    def dated(table, pattern):
        days = pd.Series([pd.Timestamp(2024, n % 7 + 1, n // 7 % 7 + 1) for n in table.index])
        return table.assign(seen=days.dt.strftime(pattern))

    tables = {part: dated(table, "%Y-%m-%d") for part, table in three_tables().items()}
    files = write_csvs({**tables, "european": dated(people(120, 7), "%d/%m/%Y")}, tmp_path)
    pages.upload_all({part: files[part] for part in tables})
    pages.open("compare")
    pages.upload("rivals", files["european"])
    pages.click("Day first")
    pages.open("report")
    report = json.loads(pages.download("Download the JSON"))
    assert len(report["comparison"]["releases"]) == 2
    assert report["parameters"]["reading"]["date_order"] is None

    pages.open("data")
    real = {part: dated(tables[part], "%d/%m/%Y") for part in ("members", "holdout")}
    pages.upload_all(write_csvs(real, tmp_path))
    pages.click("Day first")
    pages.upload("synthetic", files["european"])
    assert "Ready" in pages.lead


def test_protection_says_first_that_the_attacker_has_no_column(pages, tmp_path):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("attacks")
    pages.app.multiselect[0].set_value(["age"])
    pages.run()
    pages.open("data")
    pages.widget("selectbox", "New role").set_value("ignored")
    pages.click("Apply")
    pages.open("protection")
    assert "none of them can be compared" in pages.lead
    assert "on its way" not in pages.text


def test_an_upload_that_the_browser_sends_again_is_taken_once(pages, tmp_path, monkeypatch):
    """Streamlit then gives a `DeletedFile`, as the first time took the bytes away."""
    pages.upload_all(write_csvs({"members": people(60, 0)}, tmp_path))
    monkeypatch.setattr(MemoryUploadedFileManager, "get_files", lambda *_, **__: [])
    pages.upload_all(write_csvs({"members": people(70, 0)}, tmp_path))
    assert "60 rows" in pages.text


def test_a_named_household_reaches_the_control_and_the_cut_leads_to_rounds(pages, tmp_path):
    members, holdout, fresh = (families(40, seed, 100 * seed) for seed in range(3))
    paths = write_csvs(
        {"members": members, "holdout": holdout, "synthetic": unnamed(fresh)}, tmp_path
    )
    pages.upload("members", paths.pop("members"))
    pages.widget("selectbox", "relatives share").set_value(0)
    pages.click("Cut the table")
    assert "share a value of “foyer” were kept together" in pages.text
    assert "Audit the generator by rounds" in pages.text
    pages.upload_all(paths)
    pages.open("attacks")
    assert "find nothing clear in a release that cannot leak" in pages.text
    assert "Households were kept whole" in pages.text
