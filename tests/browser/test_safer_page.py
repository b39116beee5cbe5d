import shutil

from playwright.sync_api import expect
from support.samples import noisy_copy, people, write_csvs


def test_the_downloaded_release_gets_the_verdict_that_was_promised(visit, tmp_path):
    members, holdout = (people(1000, seed)[["age", "weight", "income", "sex"]] for seed in (0, 1))
    tables = {"members": members, "holdout": holdout, "synthetic": noisy_copy(members, 0, 0.2)}
    dashboard = visit("")
    dashboard.upload(write_csvs(tables, tmp_path))
    dashboard.open("Protection")
    expect(dashboard.lead).to_contain_text("Fail")
    dashboard.main.get_by_text("Look for a safer release").click()
    dashboard.click("Search for a safer release")
    expect(dashboard.lead).to_contain_text("A release passes")
    expect(dashboard.main).to_contain_text("This tool made the release")
    safer = shutil.copy(dashboard.download("Download the release"), tmp_path / "safer.csv")

    dashboard.open("Data")
    dashboard.upload({"synthetic": safer})
    dashboard.open("Protection")
    expect(dashboard.lead).to_contain_text("Pass: no leak above your limits")
    dashboard.open("Safer release")
    expect(dashboard.lead).to_contain_text("The search looks for")
