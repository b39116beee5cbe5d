import re

from playwright.sync_api import expect
from support.samples import split_files, three_tables, write_csvs

PAGES = {
    "Protection": ("Protection", "Les membres sont-ils bien protégés"),
    "Hidden Rate": ("Hidden Rate", "Pourquoi les deux mesures"),
    "Attacks": ("Attaques", "Que pourrait"),
    "Explore k": ("Explorer k", "Quel k"),
    "Compare": ("Comparer", "le plus sûr"),
    "Report": ("Rapport", "archiver"),
    "Learn": ("Comprendre", "en cinq minutes"),
    "Data": ("Données", "Sur quoi porte"),
}


def test_a_whole_audit_of_the_aids_avatars_in_both_languages(visit, real_data):
    dashboard = visit()
    dashboard.upload(split_files(real_data, "aids", "split0", "avatar"))
    dashboard.open("Protection")
    expect(dashboard.gauge("normalised")).to_have_text(re.compile(r"^(73\.[5-9]|74\.[0-4])$"))
    expect(dashboard.gauge("raw")).to_have_text("78.9")
    dashboard.open("Hidden Rate")
    expect(dashboard.gauge("hidden")).to_have_text("91.4")

    dashboard.open("Protection")
    dashboard.nudge_slider("End")
    expect(dashboard.gauge("raw")).to_have_text("71.4")
    dashboard.click("Raw MIA")
    expect(dashboard.part("bars")).to_contain_text("Distance to the nearest synthetic row")
    dashboard.main.get_by_text("log-log").click()
    expect(dashboard.part("roc")).to_contain_text("10%")

    for name in ("Data", "Hidden Rate"):
        dashboard.open(name)
    dashboard.click("Français")
    # The tables, ncp and the variant have all survived.
    expect(dashboard.gauge("hidden")).to_have_text("97,5")
    expect(dashboard.gauge("raw")).to_have_text("71,4")
    for name, title in PAGES.values():
        dashboard.open(name, jobs=name != "Explorer k")
        expect(dashboard.main.locator("h1")).to_contain_text(title)
        expect(dashboard.lead).to_be_visible()


def test_a_french_deep_link_without_data_offers_the_demo(visit):
    dashboard = visit("protection", locale="fr-FR")
    expect(dashboard.lead).to_contain_text("rien à auditer")
    dashboard.click("copie exacte")
    expect(dashboard.gauge("normalised")).to_have_text("0,0")
    dashboard.open("Données")
    dashboard.click("cancer du sein")
    expect(dashboard.lead).to_contain_text("341 membres")


def test_the_live_example_follows_its_slider(visit):
    dashboard = visit("hidden_rate")
    dashboard.nudge_slider("ArrowLeft", dashboard.part("example"))
    expect(dashboard.part("two-releases")).to_contain_text("B: 90% of rows traded")


def test_data_is_private_outlives_a_demo_and_can_be_forgotten(visit, tmp_path):
    dashboard = visit()
    dashboard.upload(write_csvs(three_tables(), tmp_path))
    expect(visit("protection").lead).to_contain_text("nothing to audit")
    dashboard.click("Hospital: leaky")
    expect(dashboard.lead).to_contain_text("1,200 members")
    dashboard.click("Back to my data")
    expect(dashboard.lead).to_contain_text("120 members")
    dashboard.click("Forget my data")
    expect(dashboard.page.locator("body")).not_to_contain_text("synthetic.csv")
    dashboard.open("Protection")
    expect(dashboard.lead).to_contain_text("nothing to audit")


def test_markup_in_a_name_stays_text_and_no_holdout_is_explained(visit, tmp_path):
    name = "![x](/image.png) <b>bold</b> **x**"
    tables = three_tables()
    tables = {"members": tables["members"].assign(**{name: 1}), "synthetic": tables["synthetic"]}
    dashboard = visit()
    dashboard.upload(write_csvs(tables, tmp_path))
    expect(dashboard.main.locator(".callout").filter(has_text=name)).to_be_visible()
    dashboard.open("Protection")
    expect(dashboard.lead).to_contain_text("are twins of one member")
    expect(dashboard.main).to_contain_text("needs a holdout")
    dashboard.open("Hidden Rate")
    expect(dashboard.gauge("hidden")).to_be_visible()


def test_a_large_upload_never_touches_the_disk(visit, tmp_path):
    paths = write_csvs({"members": three_tables(60_000)["members"]}, tmp_path)
    assert paths["members"].stat().st_size > 2**20
    dashboard = visit()
    dashboard.upload(paths)
    expect(dashboard.part("upload-members")).to_contain_text("60,000 rows")


def test_the_page_forbids_other_hosts(visit, server):
    response = visit().page.request.get(server.url)
    assert response.headers["content-security-policy"].startswith("default-src 'self'")


def test_a_second_tab_shares_the_data_and_forgets_with_the_first(visit, tmp_path):
    dashboard = visit()
    dashboard.upload(write_csvs(three_tables(), tmp_path))
    other = dashboard.page.context.new_page()
    other.goto(dashboard.page.url)
    expect(other.locator(".callout.lead")).to_contain_text("120 members")
    dashboard.click("Forget my data")
    expect(other.locator("body")).not_to_contain_text("synthetic.csv")
