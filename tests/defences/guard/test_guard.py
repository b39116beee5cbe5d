import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpus import CORPUS, GUARD, texts
from support.paths import FIXTURES
from support.samples import mia

import mia_core
from mia_core.defences.guard.building import build_index

FORMAT_1 = FIXTURES / "guard_format_1.index"
NOTE = "Zoé Straßer, née le 3 mai à Nîmes, suit un traitement contre l'asthme depuis 2019."


DISGUISES = [
    str,
    str.upper,
    str.title,
    lambda text: json.dumps(text.replace(" ", "\n")),
    lambda text: text.upper().translate(str.maketrans("NHMZY", "\u039d\u0397\u039c\u0396\u03a5")),
    " ".join,
    "\N{SOFT HYPHEN}".join,
    lambda text: text.replace(" ", ""),
    lambda text: text.replace(" ", "\N{NO-BREAK SPACE}*\r\n"),
    lambda text: text.replace("o", "\N{CYRILLIC SMALL LETTER O}"),
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.translate({code: code + 0xFEE0 for code in range(33, 127)}),
]


def build(tmp_path, corpus, *options):
    (tmp_path / "corpus.txt").write_text(corpus, encoding="utf-8")
    files = "--corpus", tmp_path / "corpus.txt", "--out", tmp_path / "index"
    return mia("guard", "build", *files, *options)


@pytest.mark.parametrize("disguise", DISGUISES)
@given(st.sampled_from(CORPUS), st.integers(0, 12), st.integers(1930, 2010), st.text())
def test_any_eight_words_are_blocked_and_seven_are_not(disguise, text, start, before, after):
    words = text.split()[start : start + 8]
    assert GUARD.blocks("0" * before + disguise(" ".join(words)) + after)
    assert not GUARD.blocks(disguise(" ".join(words[:7])))


def test_false_alarms_stay_at_the_stated_rate():
    guard = mia_core.Guard(build_index(lambda: CORPUS, "c", false_alarm_rate=0.2).content)
    replies = [text.replace(" ", "")[:1000] for text in texts(150, 1, 200)]
    assert 0 < np.mean(list(map(guard.blocks, replies))) <= 0.2
    assert not any(map(GUARD.blocks, replies))


def test_the_index_holds_no_text_and_works_in_another_process(tmp_path):
    (tmp_path / "secrets.txt").write_text("4821-9937\n")
    wrapped = "one two three four five\nsix seven eight nine"
    corpus = f"{NOTE}\n\n{wrapped}\n\n患者张伟昨天在北京协和医院住院\n"
    built = build(tmp_path, corpus, "--secrets", tmp_path / "secrets.txt", "--json", "-")
    assert json.loads(built.stdout)["short_texts"] == 2
    index = tmp_path / "index"
    assert not [w for w in (b"traitement", b"asthme", b"4821") if w in index.read_bytes()]
    assert index.stat().st_mode & 0o077 == 0
    replies = {
        json.dumps({"text": "fine", "note": NOTE}, ensure_ascii=False): True,
        NOTE.upper(): True,
        "": False,
        "Zoé va bien.": False,
        "the code is 48 21 99 37": True,
        "two three four five six seven eight nine": True,
        "据说张伟昨天在北京协和医院": True,
    }
    (tmp_path / "replies.txt").write_text("\n".join(replies), encoding="utf-8")
    command = [Path(sys.executable).with_name("mia"), "guard", "check", "--json", "-", "--index"]
    output = subprocess.check_output(
        [*command, index, tmp_path / "replies.txt"], env={**os.environ, "PYTHONHASHSEED": "7"}
    )
    assert json.loads(output)["blocked"] == list(replies.values())


def test_a_format_1_index_still_blocks_and_wraps():
    reply = mia_core.Guard(FORMAT_1).wrap(lambda text, end="": text + end, refusal="No.")
    assert [reply(NOTE[13:].upper()), reply("Zoé", end=" va bien")] == ["No.", "Zoé va bien"]


@given(st.data())
def test_any_damage_to_an_index_is_refused(data):
    content = bytearray(FORMAT_1.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    cut, content[place] = content[:place], content[place] ^ 1
    for damaged in (cut, content):
        with pytest.raises(mia_core.InputError, match="damaged"):
            mia_core.Guard(damaged)


@pytest.mark.parametrize(
    ("corpus", "options", "said"),
    [
        ("too short", (), "corpus.txt has no text of 8 words"),
        (NOTE, ("--false-alarm-rate", 0), "Give a number from"),
        (NOTE, ("--words", 1), "from 3 to 50"),
    ],
)
def test_bad_input_leaves_no_index(tmp_path, corpus, options, said):
    run = build(tmp_path, corpus, *options)
    assert (run.exit_code, said in run.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]


def test_a_corpus_that_can_be_read_only_once_is_refused():
    stream = iter(CORPUS)
    with pytest.raises(mia_core.InputError, match="not a pipe"):
        build_index(lambda: stream, "corpus")
