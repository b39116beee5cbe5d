import hashlib
import json
import subprocess
import sys

import pytest
from support.samples import flags, json_of, mia, people, report, three_tables, write_csvs


@pytest.fixture
def paths(tmp_path):
    return write_csvs(three_tables(), tmp_path)


def refusal(*arguments):
    result = mia(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1
    return result.stderr


def test_standard_output_carries_the_report_and_nothing_else(paths):
    result = mia("audit", *flags(paths), "--json", "-", "--ncp", "3", "--seed", "2")
    saved = json.loads(result.stdout)
    assert saved == report(**paths, ncp=3, seed=2)
    assert "Measuring" in result.stderr
    assert saved["format"] == 1
    assert saved["inputs"]["holdout"] == {
        "name": "holdout.csv",
        "rows": 60,
        "sheet": None,
        "people": None,
        "tables": {},
        "sha256": hashlib.sha256(paths["holdout"].read_bytes()).hexdigest(),
    }
    roles = [column["role"] for column in saved["columns"]]
    assert roles == ["numeric"] * 3 + ["categorical"] * 3


def test_files_and_dataframes_give_the_same_figures(paths):
    assert report(**paths)["views"] == report(**three_tables())["views"]


def test_the_french_summary_shows_the_saved_rate_with_a_decimal_comma(paths, tmp_path):
    result = mia("audit", *flags(paths), "--lang", "fr", "--json", tmp_path / "out.json")
    rate = json.loads((tmp_path / "out.json").read_text())["mia"]["normalised"]["protection"]
    line = next(line for line in result.stdout.splitlines() if line.startswith("MIA normalisée"))
    assert f"{rate:.1f}".replace(".", ",") in line


def test_rs_row_counter_is_no_column(paths):
    expected = report(**paths, quick=True)
    for part, table in three_tables().items():
        table.set_axis(range(1, len(table) + 1)).to_csv(paths[part], quoting=2, index_label="")
    assert report(**paths, quick=True)["views"] == expected["views"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        ("", "is empty"),
        (people(9, 0).to_csv(index=False), "too few rows"),
        (people(0, 0).to_csv(index=False), "too few rows"),
        (
            (people(20, 0)[["age", "weight"]] ** 9.5).add_prefix("q").to_csv(index=False),
            "shares no column",
        ),
    ],
    ids=["missing", "empty", "nine rows", "header only", "other columns"],
)
@pytest.mark.parametrize("part", ["members", "holdout", "synthetic"])
def test_a_bad_file_is_named(paths, part, content, cause):
    paths[part].unlink()
    if content is not None:
        paths[part].write_text(content)
    message = refusal("audit", *flags(paths))
    assert f"{part}.csv" in message
    assert cause in message


@pytest.mark.parametrize("ncp", ["0", "-2", "2.5", "many"])
def test_a_bad_ncp(paths, ncp):
    assert "1 or more" in refusal("audit", *flags(paths), "--ncp", ncp)


def test_errors_follow_the_language(paths):
    assert "entier" in refusal("audit", *flags(paths), "--seed", "-1", "--lang", "fr")


def test_never_writes_over_an_input_even_through_a_link(paths, tmp_path):
    before, link = paths["members"].read_bytes(), tmp_path / "link.json"
    link.hardlink_to(paths["members"])
    for output in (paths["members"], link):
        assert "already an input" in refusal("audit", *flags(paths), "--json", output)
    assert paths["members"].read_bytes() == before


def test_an_output_in_a_missing_folder_is_refused_before_the_work(paths, tmp_path):
    assert "cannot be written" in refusal("audit", *flags(paths), "--json", tmp_path / "no/a.json")


def test_a_column_name_cannot_drive_the_terminal(tmp_path):
    tables = three_tables()
    tables["members"]["\x1b]0;title\x07"] = 1
    shown = mia("audit", *flags(write_csvs(tables, tmp_path)), "--quick").stdout
    assert "\\x1b]0;title\\x07" in shown


def test_help_loads_no_heavy_library():
    script = "import sys, mia_core.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "streamlit", "plotly"} & set(loaded)


@pytest.mark.parametrize("part", ["members", "holdout", "synthetic"])
def test_a_table_given_twice_is_refused(paths, tmp_path, part):
    other = write_csvs({"other": people(120, 9)}, tmp_path)["other"]
    result = mia("audit", *flags(paths), f"--{part}", other)
    assert result.exit_code == 2
    assert f"--{part} is given more than once" in result.stderr


def test_one_attacker_holds_in_the_audit_the_sweep_and_the_comparison(paths, tmp_path):
    other = write_csvs({"other": people(120, 9)}, tmp_path)["other"]
    for known in ([], ["--known", "sex,region"]):
        audit = json_of("audit", *flags(paths), *known)
        sweep = json_of("sweep", *flags(paths), *known, "--k", "5", "--repeats", 1)
        compared = json_of("compare", *flags(paths), "--synthetic", other, *known)
        [entry] = (e for e in compared["releases"] if e["name"] == "synthetic.csv")
        highest = max(attack["auc"] for attack in audit["attacks"])
        for appraisal in (sweep["own_release"], entry["appraisal"]):
            assert appraisal["verdict"] == audit["verdict"]
            assert appraisal["strongest"]["auc"] == highest
        assert sweep["known"] == compared["known"] == audit["parameters"]["known"]
    assert "knows only" in mia("compare", *flags(paths), "--synthetic", other, *known).stdout
