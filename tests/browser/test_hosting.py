"""A hosted dashboard, behind a TLS proxy under a name of its own, with a real OIDC exchange."""

import gzip
import http.client
import json
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.draws import draws
from support.driving import HANDSHAKE, PATIENCE_SECONDS, Dashboard, Server, free_port, serve
from support.identity_provider import identity_provider
from support.samples import noisy_copy, people, three_tables, write_csvs
from support.tls_proxy import tls_proxy
from support.watched_server import CELL

import mia_core
from mia_core.ui.server.login_pages import SIGN_IN_PATH

TEAM = [f"user{number}" for number in range(5)]
MARKUP = "<b>eve</b>![x](http://elsewhere.invalid/x)@example.org"
USERS = {
    **{name: {"email": f"{name}@Example.org", "email_verified": True} for name in TEAM},
    "stranger": {"email": MARKUP, "email_verified": True},
    "told": {"told": {"email": "user0@example.org", "email_verified": True}},
    "mixed": {"email_verified": True, "told": {"email": "user0@example.org"}},
    "unproven": {"email": "user0@example.org"},
    "during-an-outage": {},
    "impostor": {"email": "user0@example.org", "email_verified": False},
}
SETTINGS = """
[auth]
redirect_uri = "{origin}/oauth2callback"
cookie_secret = "0123456789abcdef0123456789abcdef"
client_id = "mia"
client_secret = "secret"
server_metadata_url = "{provider}/.well-known/openid-configuration"

[hosting]
allowed_users = {users}
models = ["team/tuned", "team/base"]
max_file_mb = 1
max_rows = 5000
max_jobs = 2
max_tabs = 3
max_user_files = 4
"""
NOTHING = {"tables": 0, "assessments": 0, "downloads": 0}


@dataclass
class Site:
    server: Server
    folder: Path
    url: str

    def status(self, method, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port)
        connection.request(method, path, headers={"Host": self.url.split("//")[1], **headers})
        status = connection.getresponse().status
        connection.close()
        return status

    @contextmanager
    def holding_jobs(self):
        (self.folder / "hold").touch()
        try:
            yield
        finally:
            (self.folder / "hold").unlink()

    def wait_until_it_holds(self, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (held := json.loads((self.folder / "counts.json").read_text())) != wanted:
            assert time.monotonic() < deadline, held
            time.sleep(0.1)


class Visitor(Dashboard):
    provider = "no visit to the provider"

    @property
    def outside_requests(self):
        return [url for url in super().outside_requests if not url.startswith(self.provider)]

    def arrive(self):
        self.notice = self.page.locator("body > main .callout")
        expect(self.notice).to_be_visible()

    def sign_in(self, user):
        self.page.locator("body > main a").click()
        self.page.locator("input[name=user]").fill(user)
        self.provider = self.page.url.partition("/authorization")[0]
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(f"{self._origin}/**")
        if user in (*TEAM, "told"):
            super().arrive()
        return self

    def ask_for(self, name):
        """Open a page without waiting for its work."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()

    @property
    def cookies(self):
        return "; ".join(f"{c['name']}={c['value']}" for c in self.page.context.cookies())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("hosted"), free_port()
    with (
        identity_provider(USERS) as provider,
        tls_proxy(folder, port) as public_port,
    ):
        # Chromium itself resolves every name under localhost to loopback.
        origin = f"https://audit.localhost:{public_port}"
        users = [f"{name}@example.org" for name in TEAM]
        file = folder / "team.toml"
        file.write_text(SETTINGS.format(origin=origin, provider=provider, users=users))
        with serve(folder, "--settings", file, port=port, script="probed_server.py") as server:
            yield Site(server, folder, origin)


@pytest.fixture
def come(blank_page, site):
    opened = []

    def open_site(path="", locale="en-GB"):
        opened.append(Visitor(blank_page(locale), site.url, path))
        return opened[-1]

    yield open_site
    assert [url for visitor in opened for url in visitor.outside_requests] == []
    log = site.server.log.read_text()
    assert [sign for sign in ("INCIDENT", "Traceback", CELL, "xample.org") if sign in log] == []


def files_of(tables, folder, release="synthetic.csv"):
    folder.mkdir()
    files = write_csvs(tables, folder)
    return files | {"synthetic": files["synthetic"].rename(folder / release)}


def test_a_deep_link_leads_through_the_login_to_its_page_and_out_again(come, site):
    visitor = come("learn", locale="fr-FR")
    expect(visitor.notice).to_contain_text("Connectez-vous")
    visitor.sign_in("user0")
    assert visitor.page.url == f"{site.url}/learn"
    expect(visitor.main.locator("h1")).to_contain_text("en cinq minutes")
    side_bar = visitor.page.get_by_test_id("stSidebar")
    expect(side_bar).to_contain_text("user0@Example.org")
    expect(side_bar).to_contain_text("Vos fichiers sont envoyés au serveur")
    assert all(cookie["secure"] for cookie in visitor.page.context.cookies(site.url))
    assert "default-src 'self'" in visitor.page.reload().headers["content-security-policy"]

    visitor.settle()
    visitor.page.get_by_role("button", name="Se déconnecter").click()
    expect(visitor.notice).to_contain_text("Connectez-vous")
    visitor.page.goto(f"{site.url}/protection")
    expect(visitor.notice).to_contain_text("Connectez-vous")


def test_signing_out_in_one_tab_ends_the_login_in_every_tab(come, site, tmp_path):
    first, elsewhere = come().sign_in("user0"), come().sign_in("user0")
    second = first.page.context.new_page()
    second.goto(site.url)
    card = second.locator(".st-key-upload-members")
    file = write_csvs({"members": people(50, 0).assign(name="Zoé Martin")}, tmp_path)["members"]
    card.locator("input[type=file]").set_input_files(file)
    expect(card).to_contain_text("Zoé Martin")
    old = {"Origin": site.url, "Cookie": first.cookies}
    assert site.status("GET", "/_stcore/stream", **HANDSHAKE, **old) == 101

    first.page.get_by_role("button", name="Sign out").click()
    expect(first.notice).to_contain_text("Sign in")
    expect(second.locator("body > main .callout")).to_contain_text("Sign in")
    assert "Zoé" not in second.content()
    site.wait_until_it_holds(NOTHING)
    assert site.status("GET", "/_stcore/stream", **HANDSHAKE, **old) == 403
    assert site.status("GET", "/", **old) == 401
    elsewhere.open("Learn")

    first.sign_in("user1")
    assert site.status("GET", "/", **old) == 401


def test_signing_in_from_a_second_tab_keeps_the_first_ones_data(come, site, tmp_path):
    first = come().sign_in("user2")
    first.upload(write_csvs({"members": people(50, 0)}, tmp_path))
    second = first.page.context.new_page()
    for user, holds in (("user2", "50 rows"), ("user3", "Does a synthetic release")):
        second.goto(f"{site.url}{SIGN_IN_PATH}")
        second.locator("input[name=user]").fill(user)
        # The first tab loads itself again under the new login.
        with first.page.expect_event("load"):
            second.keyboard.press("Enter")
        expect(first.main).to_contain_text(holds)
        first.settle()
    site.wait_until_it_holds(NOTHING)


@pytest.mark.parametrize(
    ("user", "refusal"),
    [
        ("stranger", f"{MARKUP} is not on the list"),
        ("impostor", "has not confirmed your e-mail"),
        ("mixed", "did not send “email_verified”"),
        ("unproven", "Only the administrator can fix this"),
        ("nobody", "did not let you in"),
        ("during-an-outage", "is not answering"),
    ],
    ids=["unlisted", "unverified", "mixed", "unproven", "denied", "outage"],
)
def test_others_are_refused_and_get_no_session(come, site, user, refusal):
    visitor = come("protection").sign_in(user)
    expect(visitor.notice).to_contain_text(refusal)
    headers = {**HANDSHAKE, "Origin": site.url, "Cookie": visitor.cookies}
    assert site.status("GET", "/_stcore/stream", **headers) == 403


def test_an_address_from_userinfo_a_final_slash_and_a_used_link(come, site):
    visitor = come("models/")
    visited = []
    visitor.page.on("request", lambda request: visited.append(request.url))
    visitor.sign_in("told")
    assert visitor.page.url == f"{site.url}/models"
    other = come()
    other.page.goto(next(url for url in visited if "/oauth2callback?" in url))
    expect(other.notice).to_contain_text("already used")


def test_a_login_that_ends_on_the_server_says_so_on_the_page_and_for_a_download(come, site):
    visitor = come().sign_in("user0")
    site.status("GET", "/auth/logout", Cookie=visitor.cookies)
    expect(visitor.notice).to_contain_text("Your login has ended")
    assert visitor.page.goto(f"{site.url}/media/report.pdf").status == 403
    expect(visitor.notice).to_contain_text("Your login has ended")
    visitor.sign_in("user0")


def test_one_user_cannot_fill_the_server_with_tabs_or_files(come, site, tmp_path):
    tabs = [come("defences").sign_in("user4") for _ in range(3)]
    file = tmp_path / "texts.txt"
    file.write_text("one two three four five six seven eight" + " " * 950_000)
    cards = [tab.part(f"upload-{part}") for tab in tabs for part in ("dedupe", "corpus")]
    for number, card in enumerate(cards[:4]):
        card.locator("input[type=file]").set_input_files(file)
        expect(card.get_by_role("button", name="Remove")).to_be_visible()
        tabs[number // 2].settle()
    cards[4].locator("input[type=file]").set_input_files(file)
    expect(cards[4]).to_contain_text("as much as this server allows one user")
    cards[0].get_by_role("button", name="Remove").click()
    tabs[0].settle()
    cards[4].locator("input[type=file]").set_input_files(file)
    expect(cards[4].get_by_role("button", name="Remove")).to_be_visible()

    fourth = tabs[0].page.context.new_page()
    fourth.goto(site.url)
    expect(fourth.get_by_test_id("stMain")).to_contain_text("allows one user 3 tabs")
    come().sign_in("user3").open("Learn")


def test_only_a_user_on_the_dashboards_own_page_reaches_streamlit(come, site):
    cookies = come().sign_in("user0").cookies
    user = {"Origin": site.url, "Cookie": cookies}
    doors = [
        ("GET", "/_stcore/stream", HANDSHAKE, 101),
        ("GET", "/_stcore/metrics", {}, 200),
        ("GET", "/media/report.pdf", {}, 404),
        ("OPTIONS", "/_stcore/upload_file/session/file", {}, 204),
    ]
    altered = cookies.replace("_streamlit_user=", "_streamlit_user=x")
    for method, path, headers, status in doors:
        assert site.status(method, path, **headers, **user) == status
        for change in ({"Cookie": ""}, {"Cookie": altered}, {"Origin": "https://other.invalid"}):
            assert site.status(method, path, **headers, **user | change) == 403
    assert site.status("GET", "/", Host="other.invalid", Cookie=cookies) == 421
    assert site.status("GET", "/_stcore/health", Host="127.0.0.1") == 200


def test_only_the_listed_models_are_offered(come):
    pytest.importorskip("transformers")
    visitor = come("models").sign_in("user0")
    expect(visitor.main).to_contain_text("Demo: a classifier")
    expect(visitor.main).not_to_contain_text("Demo: a language model")
    visitor.page.get_by_role("radio", name="Language model").click()
    expect(visitor.main).to_contain_text("The administrator of this server chooses the models")
    visitor.settle()
    expect(visitor.main.get_by_test_id("stTextInput")).to_have_text(["Column of the texts"])
    visitor.main.get_by_test_id("stSelectbox").last.locator("input").click()
    expect(visitor.page.get_by_role("option")).to_have_text(["team/tuned", "team/base"])


@pytest.mark.drawn
def test_several_browsers_take_turns_get_their_own_results_and_leave_nothing(come, site, tmp_path):
    visitors, expected = [come().sign_in(user) for user in draws(TEAM, 3)], []
    for number, visitor in enumerate(visitors):
        tables = three_tables(seed=10 * number)
        tables["synthetic"] = noisy_copy(tables["members"], number, 1 + 5 * number)
        files = files_of(tables, tmp_path / str(number), f"release-{number}.csv")
        expected.append(f"{mia_core.audit(**files, quick=True).mia.normalised.protection:.1f}")
        visitor.upload(files)
    assert len(set(expected)) == len(visitors)

    with site.holding_jobs():
        news = ["Held", "Held", "number 1 in the", "number 2 in the", "number 3 in the"]
        for visitor, text in zip(visitors, news, strict=False):
            visitor.ask_for("Protection")
            expect(visitor.main).to_contain_text(text)
    for number, (visitor, rate) in enumerate(zip(visitors, expected, strict=True)):
        expect(visitor.gauge("normalised")).to_have_text(rate)
        expect(visitor.lead).to_contain_text(f"release-{number}.csv")
        visitor.settle()

    count, last = len(visitors), visitors.pop()
    with site.holding_jobs():
        for visitor in visitors[:2]:
            visitor.open("Report")
            visitor.main.get_by_label("Lowest protection").fill("70")
            visitor.page.keyboard.press("Enter")
            expect(visitor.main).to_contain_text("Held")
        # Results that are already there need no turn.
        last.open("Report")
        site.wait_until_it_holds({"tables": 3 * count, "assessments": count, "downloads": 0})
        # Two of these leave in the middle of a job.
        for visitor in visitors:
            visitor.page.close()
        site.wait_until_it_holds({"tables": 3, "assessments": 1, "downloads": 0})

    # Stopped on its way, a download waits on the server for its owner alone.
    last.page.route("**/_mia/download/*", lambda route: route.fulfill(status=404))
    with last.page.expect_request("**/_mia/download/*") as asked:
        last.click("Download the JSON")
    address, other = asked.value.url.removeprefix(site.url), come().sign_in("user4")
    token = next(c for c in last.cookies.split("; ") if c.startswith("mia_browser"))
    assert site.status("GET", address, Cookie=other.cookies) == 404
    assert site.status("GET", address, Cookie=f"{other.cookies}; {token}") == 404
    assert site.status("GET", address, Cookie=last.cookies) == 200
    other.page.close()
    last.page.unroute("**/_mia/download/*")
    report = json.loads(last.download("Download the JSON").read_text())
    assert report["inputs"]["synthetic"]["name"] == f"release-{count - 1}.csv"
    last.open("Data")
    last.part("upload-synthetic").get_by_role("button", name="Remove").click()
    site.wait_until_it_holds({"tables": 2, "assessments": 0, "downloads": 0})
    # Nobody comes or goes after this one.
    last.page.close()
    site.wait_until_it_holds(NOTHING)


def test_oversized_and_failing_jobs_stay_in_their_session(come, site, tmp_path):
    bystander, unlucky = come("protection").sign_in("user0"), come().sign_in("user1")
    bystander.click("verbatim copy")
    expect(bystander.gauge("normalised")).to_have_text("0.0")

    card, wide = unlucky.part("upload-members"), b"a,b\n" + (b"x" * 9000 + b",1\n") * 300
    for name, content, message in [
        ("long.csv", people(5001, 0).to_csv().encode(), "5,000 rows"),
        ("packed.csv.gz", gzip.compress(wide), "limit of 1 MiB, once decompressed"),
        ("large.csv", wide, "or smaller"),
    ]:
        (tmp_path / name).write_bytes(content)
        card.locator("input[type=file]").set_input_files(tmp_path / name)
        expect(card).to_contain_text(message)
        unlucky.settle()

    shown = "uploader => getComputedStyle(uploader, '::after').content"
    assert "under 1 MB" in card.get_by_test_id("stFileUploader").evaluate(shown)

    (tmp_path / "unreadable.csv").write_text("a\n1\n")
    card.locator("input[type=file]").set_input_files(tmp_path / "unreadable.csv")
    expect(unlucky.main).to_contain_text("There is not enough memory")
    unlucky.click("Back to the page")
    unlucky.upload(files_of(three_tables(), tmp_path / "tables", "failing.csv"))
    # More failures than there are turns: each must give its own back.
    for page in ("Protection", "Attacks", "Hidden Rate"):
        unlucky.open(page)
        expect(unlucky.main).to_contain_text("Something went wrong")
    assert "Unexpected RuntimeError" in site.server.log.read_text()

    bystander.open("Data")
    bystander.click("breast cancer")
    expect(bystander.lead).to_contain_text("341 members")
