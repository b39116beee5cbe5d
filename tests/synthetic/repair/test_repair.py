import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.reports import opened, pdf_pages
from support.samples import flags, json_of, noisy_copy, people, typed, write_csvs

import mia_core
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.repair import repairing
from mia_core.synthetic.repair.informed import informed_attacks

pytestmark = pytest.mark.slow


def test_a_good_release_that_names_its_members_only_loses_the_names(monkeypatch):
    def named(frame, prefix):
        return frame.assign(patient_id=[f"{prefix}{n:05}" for n in range(len(frame))])

    monkeypatch.setattr(repairing.GeneratorScreen, "options", lambda *_: [])
    members, release = named(people(1000, 0), "M"), named(people(1000, 2), "M")
    result = mia_core.repair(
        members=members, holdout=named(people(1500, 1), "H"), synthetic=release
    )
    saved = result.to_dict()
    assert (result.verdict, "patient_id" in result.release) == ("pass", False)
    assert saved["report"]["inputs"]["holdout"]["rows"] == 1050
    assert {"informed", "holes"} <= {attack["name"] for attack in saved["report"]["attacks"]}
    assert "Thistoolmadetherelease" in pdf_pages(opened(saved))[0]


def test_without_a_holdout_rounds_confirm_and_the_recipe_makes_the_file_again(tmp_path):
    members = people(1001, 0)[["age", "weight", "sex"]]
    paths = write_csvs({"members": members, "synthetic": noisy_copy(members, 0, 0.1)}, tmp_path)
    saved = json_of("repair", *flags(paths), "--out", tmp_path / "safer.csv", "--strict")
    assert (saved["report"]["kind"], saved["report"]["verdict"]) == ("generator", "pass")
    assert saved["report"]["parameters"]["seed"] != 0
    [step] = saved["recipe"]["steps"]
    recipe = "--generator", step["kind"], "--k", step["k"], "--seed", saved["seed"]
    json_of("generate", "--members", paths["members"], *recipe, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "safer.csv").read_bytes()


def test_nothing_passes_is_an_answer():
    members = people(60, 0)[["age", "weight"]]
    result = mia_core.repair(members=members)
    assert (result.release, result.report, result.to_dict()["recipe"]) == (None, None, None)
    assert result.verdict != "pass"


def test_removing_close_rows_leaves_holes_that_an_informed_attacker_sees():
    columns = ["age", "weight", "income"]
    members, holdout, pool = (
        people(n, s)[columns].dropna() for s, n in enumerate((200, 600, 6000))
    )
    scaled = [(frame - pool.mean()) / pool.std() for frame in (pool, members)]
    release = pool[cdist(*scaled).min(axis=1) > 0.3]
    tables = typed(members=members, holdout=holdout, synthetic=release)
    fresh = typed(members=people(3000, 9)[columns].dropna())["members"]
    candidates = Candidates(tables["members"], tables["holdout"], 0)
    game = MembershipGame(
        candidates, tables["synthetic"], more=informed_attacks(lambda _: fresh)
    ).run()
    found = {attack.name: attack for attack in game.attacks}
    assert found["holes"].auc > 0.7
    assert found["holes"].tpr_at_1pct_fpr > max(0.03, np.float64(found["nearest"].tpr_at_1pct_fpr))
