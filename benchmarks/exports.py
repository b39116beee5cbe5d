"""A made-up OMOP export of 2,000 patients, cut and audited in Chromium.

python benchmarks/exports.py SCRATCH_FOLDER
"""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from checks import check, finish
from playwright.sync_api import expect, sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.driving import QUIET, Dashboard, new_page, serve
from support.exports import omop, read_folder, renumbered
from support.stays import write_folder


def upload(dashboard, part, tables, folder):
    archive = shutil.make_archive(folder, "zip", write_folder(tables, folder))
    dashboard.part(f"upload-{part}").locator("input[type=file]").first.set_input_files(archive)
    expect(dashboard.part(f"upload-{part}")).to_contain_text("VISIT_OCCURRENCE")
    dashboard.settle()


def walk(dashboard, folder):
    upload(dashboard, "members", omop(2_000, 0), folder / "export")
    expect(dashboard.part("splitter")).to_contain_text("share a value of “person_id”")
    dashboard.click("Cut the table")
    zipfile.ZipFile(dashboard.download("Download the members")).extractall(folder / "members")
    dashboard.click("Use them as members and holdout")
    shifted = renumbered(read_folder(folder / "members"), 1, most_days=180)
    for verdict, release in (("Fail", shifted), ("Pass", omop(1_400, 1))):
        upload(dashboard, "synthetic", release, folder / verdict)
        if verdict == "Fail":
            dashboard.click("Yes, that is the person")
        dashboard.open("Attacks")
        dashboard.page.screenshot(path=folder / f"{verdict}.png")
        said = dashboard.lead.locator("strong").inner_text()
        check("verdict", said, said.startswith(verdict), verdict)
        dashboard.open("Data")


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(dir=sys.argv[1]))
    with sync_playwright() as driver, serve(scratch) as server:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        walk(Dashboard(new_page(browser), server.url), scratch)
    finish()
