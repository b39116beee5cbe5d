"""The login against LemonLDAP::NG, which gives the address in UserInfo alone."""

from contextlib import ExitStack

from playwright.sync_api import expect
from support.driving import free_port, serve
from support.lemonldap import lemonldap

SETTINGS = """
[auth]
redirect_uri = "{callback}"
cookie_secret = "0123456789abcdef0123456789abcdef"
client_id = "mia"
client_secret = "{secret}"
server_metadata_url = "{provider}/.well-known/openid-configuration"

[hosting]
allowed_users = ["dwho@badwolf.org"]
"""


def test_sign_in_refusal_sign_out_a_wrong_secret_and_an_outage(browser, tmp_path):
    ports = {"secret": free_port(), "wrong": free_port()}
    callbacks = {
        secret: f"http://127.0.0.1:{port}/oauth2callback" for secret, port in ports.items()
    }
    with ExitStack() as stack:
        provider, stop = stack.enter_context(lemonldap(tmp_path, callbacks.values()))
        servers = {}
        for secret, port in ports.items():
            (folder := tmp_path / secret).mkdir()
            text = SETTINGS.format(callback=callbacks[secret], secret=secret, provider=provider)
            (folder / "team.toml").write_text(text)
            servers[secret] = stack.enter_context(
                serve(folder, "--settings", "team.toml", port=port)
            )
        page = stack.enter_context(browser.new_context(locale="en-GB")).new_page()
        notice, link = page.locator("body > main .callout"), page.locator("body > main > a")

        def sign_in(user):
            link.click()
            page.locator("input[name=user]").fill(user)
            page.locator("input[name=password]").fill(user)
            page.keyboard.press("Enter")

        page.goto(f"{servers['secret'].url}/learn")
        sign_in("dwho")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Signed in as dwho@badwolf.org")
        assert page.url.endswith("/learn")
        page.get_by_role("button", name="Sign out").click()
        expect(notice).to_contain_text("Sign in to open")

        # The provider asks for a name again, so its own session has ended too.
        sign_in("rtyler")
        expect(notice).to_contain_text("rtyler@badwolf.org is not on the list")
        link.click()
        expect(notice).to_contain_text("Sign in to open")

        page.goto(servers["wrong"].url)
        sign_in("dwho")
        expect(notice).to_contain_text("does not recognise this dashboard")
        stop()
        link.click()
        expect(notice).to_contain_text("is not answering")
        logs = "".join(server.log.read_text() for server in servers.values())
        assert [sign for sign in ("Traceback", "badwolf", "INCIDENT") if sign in logs] == []
