"""A finished result outlives all but its data, and always says what it judged."""

import io
import json
import zipfile

import pandas as pd
import pytest
from support.held import Gate
from support.samples import noisy_copy, people, three_tables, write_csvs

from mia_core.synthetic.search.repair import Repairer
from mia_core.tables.reading.archives import zipped
from mia_core.work import release, rounds

COLUMNS = ["age", "weight", "income", "sex"]


def type_in(pages, label, text):
    pages.widget("text_input", label).set_value(text)
    pages.run()


def saved(pages):
    return json.loads(pages.download("Download the JSON"))


@pytest.mark.slow
def test_a_safer_release_outlives_other_searches_and_its_own_upload(pages, tmp_path, monkeypatch):
    members, holdout = (people(1000, seed)[COLUMNS] for seed in (0, 1))
    tables = {"members": members, "holdout": holdout, "synthetic": noisy_copy(members, 0, 0.2)}
    pages.upload_all(write_csvs(tables, tmp_path))
    pages.open("attacks")
    assert "Look for one that passes" in pages.text
    pages.app.multiselect[0].set_value(["age"])
    pages.run()
    pages.open("safer")
    pages.click("Search for a safer release")
    assert "A release passes" in pages.lead
    assert "The attacker knows only “age”" in pages.lead
    found = pages.download("Download the release")

    gate = Gate(monkeypatch, Repairer, "repair", progress_at=1)
    pages.click("Search for a safer release")
    assert pages.runner.jobs == ()
    with gate.closed():
        pages.widget("selectbox", "analysts").set_value("sex")
        pages.click("Search for a safer release")
        pages.click("Cancel")
    assert "You cancelled this work" in pages.text
    assert pages.download("Download the release") == found

    (tmp_path / "empty.csv").write_text("\n")
    pages.open("data")
    pages.upload("holdout", tmp_path / "empty.csv")
    assert "remove-holdout" not in [button.key for button in pages.app.button]
    pages.click("Go back to that file")
    for page in ("protection", "report"):
        pages.open(page)
    assert pages.download("Download the release") == found

    (tmp_path / "mine.csv").write_bytes(found)
    pages.open("data")
    pages.upload("synthetic", tmp_path / "mine.csv")
    pages.open("report")
    type_in(pages, "Purpose", "Research")
    assert "A release passes" in pages.lead
    assert "It is the release that is now loaded" in pages.text
    assert saved(pages)["context"]["purpose"] == "Research"
    type_in(pages, "Lowest protection", "70")
    assert "out of date" in pages.lead
    assert "Download the PDF" not in [button.label for button in pages.app.button]
    assert pages.download("Download the release") == found


def test_rounds_keep_their_verdict_but_never_beside_another_zip(pages, tmp_path, monkeypatch):
    monkeypatch.setattr("mia_core.ui.release.rounds.DEFAULT_ROUNDS", 4)
    monkeypatch.setattr(rounds, "DEFAULT_ROUNDS", 4)
    cohort = write_csvs({"members": people(100, 0)}, tmp_path)
    pages.upload_all(cohort)
    pages.open("rounds")
    with zipfile.ZipFile(io.BytesIO(pages.download("Download the plan"))) as plan:
        (tmp_path / "manifest.json").write_bytes(plan.read("manifest.json"))
        sent = {n: pd.read_csv(plan.open(n)) for n in plan.namelist() if n.startswith("members/")}
    for name, make in {
        "honest": lambda table, seed: people(len(table), seed),
        "leaking": lambda table, seed: noisy_copy(table, seed, 0.5),
    }.items():
        # The plan's own layout, and a note.
        files = {n: make(t, 9 + i).to_csv(index=False) for i, (n, t) in enumerate(sent.items())}
        (tmp_path / f"{name}.zip").write_bytes(zipped(files | {"README v2.txt": "Regards"}))

    pages.upload("returned", tmp_path / "honest.zip")
    assert "no tables: “README v2.txt”" in pages.text
    pages.click("Judge the releases")
    assert "manifest.json is missing" in pages.text
    pages.upload("returned", tmp_path / "manifest.json")
    pages.click("Judge the releases")
    verdict = pages.lead
    assert "honest.zip" in verdict
    assert "Fail" not in verdict

    with Gate(monkeypatch, rounds.Rounds, "run", progress_at=1).closed():
        pages.click("Play the rounds")
        pages.click("Cancel")
    pages.open("data")
    pages.upload_all(cohort)
    pages.open("rounds")
    assert pages.lead == verdict

    pages.open("report")
    type_in(pages, "Vendor of", "Example Ltd")
    pages.open("data")
    pages.upload("synthetic", cohort["members"])
    assert "rounds" not in pages.links[1]
    pages.open("report")
    assert pages.widget("text_input", "Vendor of").value == "Example Ltd"
    pages.open("data")
    pages.press("remove-synthetic")
    pages.open("rounds")
    pages.upload("returned", tmp_path / "leaking.zip")
    for page in ("report", "rounds"):
        pages.open(page)
        assert "the files that came back" in pages.lead
        assert "Download the PDF" not in [button.label for button in pages.app.button]
    pages.click("Judge the releases")
    assert "Fail" in pages.lead
    pages.open("report")
    type_in(pages, "Purpose", "Research")
    report = saved(pages)
    assert (report["generator"]["name"], report["context"]["purpose"]) == (
        "leaking.zip",
        "Research",
    )


def test_defences_and_the_purpose_outlive_the_same_audit_and_a_refused_file(pages, tmp_path):
    files = write_csvs({"rows-members": people(120, 0), "rows-holdout": people(120, 1)}, tmp_path)
    (tmp_path / "empty.csv").write_text("\n")
    pages.open("models")
    pages.upload_all(files)
    pages.widget("selectbox", "Column to predict").set_value("sex")
    pages.widget("selectbox", "Kind of model").set_value("logistic")
    pages.run()
    pages.click("Run the audit")
    type_in(pages, "Purpose", "Triage")
    pages.open("defences")
    pages.app.checkbox[0].check()
    pages.click("Run the attacks again")
    before = saved(pages)
    assert len(before["defences"]) == 1

    pages.open("models")
    pages.click("Run the audit")
    pages.upload_all(files)
    assert saved(pages) == before
    pages.upload("rows-members", tmp_path / "empty.csv")
    assert "out of date" in pages.lead
    pages.click("Go back to that file")
    assert saved(pages) == before
    pages.widget("multiselect", "Columns to leave out").set_value(["age"])
    pages.click("Run the audit")
    assert (saved(pages)["defences"], saved(pages)["context"]["purpose"]) == ([], "Triage")


def test_a_cancelled_audit_waits_to_be_asked_again(pages, tmp_path, monkeypatch):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    with Gate(monkeypatch, release, "audit_release", progress_at=3).closed():
        pages.open("attacks")
        pages.click("Cancel")
        pages.open("criteria")
        assert pages.runner.jobs == ()
    pages.click("Start again")
    assert "Synthetic release: synthetic.csv · Members: members.csv" in pages.lead


def test_a_verdict_names_a_demo_and_a_limit_that_is_not_the_default(pages, tmp_path):
    pages.click("Hospital: verbatim copy")
    pages.open("attacks")
    type_in(pages, "Lowest protection", "85")
    for page in ("attacks", "protection", "criteria", "report"):
        pages.open(page)
        assert "DEMO, on fictional data · Synthetic release: demo_copy.csv" in pages.lead
        assert "strongest attack: at least 85" in pages.lead


def test_an_invalid_test_gives_no_plain_rate(pages, tmp_path):
    everyone = people(600, 0)
    tables = {"members": everyone[:400], "holdout": everyone[400:]}
    pages.upload_all(write_csvs(tables | {"synthetic": noisy_copy(everyone, 0, 0.1)}, tmp_path))
    pages.open("criteria")
    assert "settles no criterion" in pages.lead
    for page in ("hidden_rate", "protection"):
        pages.open(page)
        assert "protection rate is" not in pages.text
        assert "The rate looks" not in pages.text
        [folded] = (each for each in pages.app.expander if "not valid" in each.label)
        gauges = [
            [c for c in at.get("plotly_chart") if "gauge-" in c.proto.id]
            for at in (folded, pages.app)
        ]
        assert len(gauges[0]) == len(gauges[1]) > 0


def test_a_search_on_the_users_data_is_not_shown_as_a_demos(pages, tmp_path, monkeypatch):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("safer")
    with Gate(monkeypatch, Repairer, "repair", progress_at=1).closed():
        pages.click("Search for a safer release")
        pages.open("data")
        pages.click("verbatim copy")
        pages.open("safer")
        while any(not job.request.is_explicit for job in pages.runner.jobs):
            pages.run()
        pages.run()
        assert not pages.widget("button", "Search for a safer release").disabled
        pages.click("Forget my data")
    assert pages.runner.jobs == ()


def test_the_verdict_starts_at_the_last_upload_and_gives_way_to_a_new_reading(
    pages, tmp_path, monkeypatch
):
    members, holdout = (people(300, seed)[COLUMNS] for seed in (0, 1))
    tables = {"members": members, "holdout": holdout, "synthetic": noisy_copy(members, 0, 0.01)}
    with Gate(monkeypatch, release, "verdict_alone", progress_at=3).closed():
        pages.upload_all(write_csvs(tables, tmp_path))
        while "Ready" not in pages.text:
            pages.run()
        given_up = pages.runner.jobs[-1]
        assert isinstance(given_up.request, release.VerdictAlone)
        pages.widget("multiselect", "lists of values").set_value(["sex"])
        pages.run()
        assert given_up.ended.is_set()
    pages.finish_jobs()
    [request] = pages.runner.store.finished(release.VerdictAlone)
    assert request.tables.reading != given_up.request.tables.reading
    assert pages.runner.store.result(request).verdict == "fail"


def test_a_demo_follows_the_language_while_its_verdict_is_under_way(pages, monkeypatch):
    with Gate(monkeypatch, release, "verdict_alone", progress_at=3).closed():
        pages.press(next(b.key for b in pages.app.button if (b.key or "").startswith("demo-")))
        pages.open("data")
        while "Ready" not in pages.text:
            pages.run()
        before = pages.runner.jobs[-1].request.files
        pages.speak("fr")
        assert pages.runner.jobs[-1].request.files.isdisjoint(before)
