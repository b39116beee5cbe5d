import pandas as pd
from playwright.sync_api import expect


def test_the_verdict_follows_the_attackers_knowledge(visit):
    dashboard = visit("attacks")
    dashboard.click("Hospital: leaky")
    expect(dashboard.lead).to_contain_text("Fail: this release gives away")
    expect(dashboard.part("groups")).to_contain_text("Outliers")
    dashboard.click("1 in 1,000")
    expect(dashboard.part("precision")).to_contain_text("If 1 candidate in 1,000 is a member")

    dashboard.main.get_by_text("List the exposed people").click()
    dashboard.main.get_by_text("I need this list").click()
    listed = pd.read_csv(dashboard.download("Download the list"))
    assert listed.columns[0].startswith("PERSONAL DATA")
    assert 100 < len(listed) < 1200

    dashboard.choose("What does the attacker know", "blood_group", "stMultiSelect")
    expect(dashboard.lead).to_contain_text("knows only “blood_group”")
    dashboard.page.keyboard.press("Escape")
