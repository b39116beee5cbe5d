"""The dashboard without a browser: the same scripts and state, and nothing drawn."""

import html
import re

from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.testing.v1 import AppTest

from mia_core.work.download import Download
from support.paths import ROOT

_UNSEEN = ("<style", '<span class="script"')


class Pages:
    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        assert "Something went wrong" not in self.text

    def open(self, page):
        self.app.switch_page(f"pages/{page}.py")
        self.run()

    def upload(self, name, *paths):
        [uploader] = (u for u in self.app.file_uploader if u.key.startswith(f"file-{name}-"))
        files = [(path.name, path.read_bytes(), "text/plain") for path in paths]
        uploader.set_value(files if uploader.accept_multiple_files else files[0])
        self.run()

    def upload_all(self, paths):
        for name, path in paths.items():
            self.upload(name, path)

    def widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if label in widget.label)

    def click(self, label):
        self.widget("button", label).click()
        self.run()

    def press(self, key):
        self.app.button(key=key).click()
        self.run()

    def keep_message(self):
        """Return what sends the widgets' present values later, as a busy browser does."""
        values = self.app.main.root.get_widget_states()
        # A browser says nothing of the buttons that were not clicked.
        message = WidgetStates(
            widgets=[w for w in values.widgets if not w.HasField("trigger_value")]
        )
        return lambda: self.app._run(message)

    def speak(self, language):
        self.widget("button_group", "Language").set_value(language)
        self.run()

    def download(self, label):
        self.click(label)
        [file] = self.runner.store.finished(Download)
        self.file_name = file.name
        return self.runner.take(file)

    @property
    def runner(self):
        return self.app.session_state["visit"].runner

    @property
    def inputs(self):
        return self.app.session_state["visit"].session.own.inputs

    @property
    def links(self):
        return [link.proto.label for link in self.app.get("page_link")]

    def finish_jobs(self):
        """Wait for the work in the background, as a browser does, and draw the page again."""
        while jobs := self.runner.jobs:
            assert jobs[0].ended.wait(300)
            self.run()
        self.run()

    @property
    def lead(self):
        return _plain(next(body for body in self.markup if " lead" in body[:40]))

    @property
    def text(self):
        return " ".join(_plain(body) for body in self.markup if not body.startswith(_UNSEEN))

    @property
    def markup(self):
        return [element.proto.body for element in self.app.get("html")]


def _plain(markup):
    return html.unescape(re.sub("<[^>]*>", " ", markup))
