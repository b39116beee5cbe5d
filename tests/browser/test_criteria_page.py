from playwright.sync_api import expect


def test_each_criterion_has_its_story_and_follows_the_sensitive_columns(visit):
    dashboard = visit("criteria")
    dashboard.click("Hospital: leaky")
    expect(dashboard.lead).to_contain_text("Over your limit: Singling out")
    expect(dashboard.part("linkability")).to_contain_text("Fictional example")
    dashboard.choose("Which columns would do harm", "blood_group", "stMultiSelect")
    expect(dashboard.part("inference")).to_contain_text("“blood_group”")
    expect(dashboard.part("rare")).to_contain_text("blood_group")
