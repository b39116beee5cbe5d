"""The slider of k, the map, the curve of knowledge and the game."""

import json
import re
import threading
from contextlib import contextmanager

from support.samples import flags, json_of, people, three_tables, write_csvs

from mia_core.demo.game import GUESSES
from mia_core.synthetic.search import preview
from mia_core.ui.explore import live
from mia_core.work.live import JudgeK


@contextmanager
def held_attacks(monkeypatch):
    with monkeypatch.context() as patch:
        gate, run = threading.Event(), JudgeK.run
        patch.setattr(JudgeK, "run", lambda self, worker: gate.wait(300) and run(self, worker))
        try:
            yield
        finally:
            gate.set()


def gauges(pages, name):
    return re.findall(rf'alt="{name} ([\d.]+)"', " ".join(pages.markup))


def test_the_slider_gives_the_quick_sweep_then_the_verdicts(pages, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "default_ks", lambda members: (3, 20))
    paths = write_csvs({"members": people(150, 0), "holdout": people(500, 1)}, tmp_path)
    pages.upload_all(paths)
    with held_attacks(monkeypatch):
        pages.open("explore")
        assert "k = 3 has no verdict yet" in pages.text
        assert "Verdict with" not in pages.text
        pages.widget("select_slider", "ncp").set_value(2)
        pages.widget("button_group", "Variant").set_value("raw")
        pages.run()
    points = json_of("sweep", *flags(paths), "--k", "3,20", "--ncp", 2, "--quick")["points"]
    for name, key in {
        "Raw MIA": "raw",
        "Hidden Rate": "hidden_rate",
        "Usefulness": "usefulness",
    }.items():
        assert gauges(pages, name) == [f"{point[key]['mean']:.1f}" for point in points]
    pages.finish_jobs()
    assert "Verdict with k = 3: Fail" in pages.text
    assert "no verdict yet" not in pages.text
    pages.widget("text_input", "Lowest protection").set_value("70")
    with held_attacks(monkeypatch):
        pages.run()
        assert "Verdict with" not in pages.text


def test_a_large_table_is_sampled_and_says_so(pages, tmp_path, monkeypatch):
    monkeypatch.setattr(preview, "_MOST_PEOPLE", {"members": 100, "holdout": 50})
    monkeypatch.setattr(live, "_MOST_ROWS_ATTACKED", 200)
    pages.upload_all(write_csvs({"members": people(200, 0), "holdout": people(90, 1)}, tmp_path))
    pages.open("explore")
    assert "a sample of 100 members and 50 outsiders" in pages.text
    assert "too large to attack unasked" in pages.text
    assert not pages.runner.jobs


def test_the_map_shows_a_real_person_only_when_asked(pages, tmp_path):
    tables = three_tables()
    pages.upload_all(
        write_csvs({part: tables[part] for part in ("members", "synthetic")}, tmp_path)
    )
    pages.open("hidden_rate")
    first, second = (f"weight  {weight} " for weight in tables["members"]["weight"][:2])
    assert pages.app.title[0].value == "Can an avatar be traced to its member?"
    assert "To their own avatar" in pages.text
    assert first not in pages.text
    pages.click("Show their values")
    assert first in pages.text
    pages.widget("text_input", "Person number").set_value("2")
    pages.run()
    assert first not in pages.text
    assert second not in pages.text
    pages.widget("text_input", "Person number").set_value("1")
    pages.run()
    assert first not in pages.text


def test_a_holdout_that_differs_is_said_before_any_verdict(pages, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "_MOST_ROWS_ATTACKED", 0)
    older = people(200, 1).eval("age = age + 30")
    pages.upload_all(write_csvs({"members": people(200, 0), "holdout": older}, tmp_path))
    pages.open("explore")
    assert "“age”" in pages.text
    assert "not valid" in pages.app.expander[0].label


def test_the_curve_of_knowledge_is_filed_with_its_own_release(pages, tmp_path):
    paths = write_csvs(three_tables(320), tmp_path)
    pages.upload_all(paths)
    pages.open("attacks")
    pages.click("Measure it")
    pages.widget("multiselect", "a neighbour").set_value(["income"])
    pages.run()
    assert "Members recognised: " in pages.text
    pages.open("report")
    filed = json.loads(pages.download("Download the JSON"))["by_knowledge"]
    assert filed == json_of("audit", *flags(paths), "--by-knowledge")["by_knowledge"]
    pages.open("data")
    pages.upload("synthetic", write_csvs({"other": people(320, 9)}, tmp_path)["other"])
    pages.open("report")
    assert json.loads(pages.download("Download the JSON"))["by_knowledge"] is None


def test_the_game_is_played_to_its_end(pages):
    pages.open("learn")
    right = 0
    for _turn in range(2 * GUESSES):
        pages.click("She was in the study")
        right += "Right. She was in the study" in pages.text
        pages.click("Next")
    scores = re.search(r"you got (\d) right against the leaky release, and (\d)", pages.text)
    assert sum(map(int, scores.groups())) == right
