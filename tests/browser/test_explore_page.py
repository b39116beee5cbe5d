import shutil

from playwright.sync_api import expect


def test_a_sweep_from_the_demo_to_avatars_that_the_product_reads_back(visit, tmp_path):
    dashboard = visit("explore")
    dashboard.click("Hospital: leaky", jobs=False)
    shown = dashboard.main.locator(".frame:visible")
    expect(shown.first).to_contain_text("k = 20")
    expect(dashboard.part("jobs")).to_contain_text("Attacking k")
    dashboard.click("Cancel")
    expect(dashboard.main).to_contain_text("You cancelled this work")

    def rate():
        return float(shown.get_by_alt_text("Normalised MIA").get_attribute("alt").split()[-1])

    dashboard.nudge_slider("Home", dashboard.part("k"))
    expect(shown.first).to_contain_text("k = 2 has no verdict yet")
    before = rate()
    # The figures follow a drag, before the slider is let go and the server hears of it.
    box = dashboard.part("k").get_by_test_id("stSliderThumbValue").bounding_box()
    dashboard.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] + 4)
    dashboard.page.mouse.down()
    dashboard.page.mouse.move(1440, box["y"], steps=5)
    expect(shown.first).to_contain_text("k = 200")
    assert rate() > before + 20
    dashboard.page.mouse.up()

    dashboard.main.get_by_text("Show the people on a map").click()
    expect(dashboard.part("map")).to_contain_text("Its 200 neighbours")
    dashboard.settle()
    points = dashboard.part("map").locator(".scatterlayer .trace").first.locator(".point")
    dashboard.click_point(points.nth(500))
    expect(dashboard.main.get_by_label("Person number")).not_to_have_value("1")
    dashboard.main.get_by_text("Show the people on a map").click()

    dashboard.main.get_by_label("Values of k").fill("3, 100")
    dashboard.main.get_by_label("Repeats").fill("1")
    dashboard.click("Run the sweep")
    expect(dashboard.lead).to_contain_text("No k up to 100 meets your limits")
    expect(dashboard.part("frontier")).to_contain_text("Your release")
    expect(dashboard.main).to_contain_text("k = 100; The 30% of rows nearest")
    dashboard.nudge_slider("ArrowLeft", dashboard.part("k"))
    expect(shown.first).to_contain_text("Verdict with k = 100: Fail")

    avatars = tmp_path / "avatars.csv"
    shutil.copy(dashboard.download("Download the avatars for k = 100"), avatars)
    expect(dashboard.part("file")).to_contain_text("This file was read back and audited")
    expect(dashboard.part("file")).to_contain_text("made from 1,200 people of demo_members.csv")
    dashboard.open("Data")
    dashboard.upload({"members": avatars, "synthetic": avatars})
    expect(dashboard.part("upload-synthetic")).to_contain_text("1,200 rows, 10 columns")
    expect(dashboard.main.locator(".grid tr", has_text="postcode").last).to_contain_text("Category")
