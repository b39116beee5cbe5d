import json

from playwright.sync_api import expect
from support.samples import people, write_csvs

from mia_core.demo.requests import ordinary_requests


def test_a_defence_is_measured_and_filed(visit, tmp_path):
    tables = {"rows-members": people(300, 0), "rows-holdout": people(300, 1)}
    dashboard = visit("models")
    dashboard.upload(write_csvs(tables, tmp_path))
    dashboard.choose("Column to predict", "sex")
    dashboard.click("Run the audit")
    expect(dashboard.lead).to_contain_text("Fail")
    dashboard.open("Defences")
    dashboard.main.get_by_text("Fewest rows in a leaf").first.click()
    dashboard.click("Run the attacks again")
    expect(dashboard.lead).to_contain_text("With this defence")
    dashboard.settle()
    [trial] = json.loads(dashboard.download("Download the JSON").read_text())["defences"]
    before, after = (round(trial[when]["rate"]["protection"]) for when in ("before", "after"))
    expect(dashboard.lead).to_contain_text(f"from {before} to {after}")
    assert after > before + 40


def test_the_filter_and_the_monitor_take_the_users_files(visit, tmp_path):
    dashboard = visit("defences")
    expect(dashboard.part("filter")).to_contain_text("Blocked")
    expect(dashboard.part("monitor")).to_contain_text("client-a")
    (tmp_path / "notes.txt").write_text("one two three four five six seven eight nine")
    log = ordinary_requests(3)
    files = write_csvs({"log": log.drop(columns="time"), "good": log}, tmp_path)
    dashboard.upload({"corpus": tmp_path / "notes.txt", "log": files["log"]})
    expect(dashboard.main).to_contain_text("There is no column “time”")
    dashboard.upload({"log": files["good"]})
    expect(dashboard.part("monitor")).to_contain_text("No client was flagged")
    for reply, answer in (
        ("one two", "too short to be checked"),
        ("TwoThree four five six seven eight 9 nine", "Allowed"),
        ("TwoThree four five six seven eight nine", "Blocked"),
    ):
        dashboard.main.get_by_label("A reply to check").fill(reply)
        dashboard.click("Check")
        expect(dashboard.part("filter")).to_contain_text(answer)


def test_short_texts_are_said_to_be_unprotected_and_a_file_is_deduplicated(visit, tmp_path):
    notes = ["one two three four five six seven eight nine", "Zoé Martin has HIV"]
    (file := tmp_path / "notes.txt").write_text("\n".join(notes * 2) + "\n")
    dashboard = visit("defences")
    dashboard.upload({"corpus": file, "dedupe": file})
    dashboard.main.get_by_label("A reply to check").fill(notes[1])
    dashboard.click("Check")
    expect(dashboard.part("filter")).to_contain_text("are not protected: there are 2")
    expect(dashboard.part("deduplicated")).to_contain_text("Texts kept: 2. Removed: 2 exact")
    assert dashboard.download("Download the file").read_text().splitlines() == notes
