"""Imports point back along the line that the data follows."""

import ast
from pathlib import Path

import mia_core

PACKAGE = Path(mia_core.__file__).parent
LAYERS = [
    "base",
    "tables",
    "texts",
    "space",
    "evidence",
    "generators",
    "synthetic",
    "models",
    "defences",
    "api",
    "report",
    "demo",
    "ui",
    "cli",
]


def imports():
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    yield (
                        file.relative_to(PACKAGE).with_suffix(""),
                        (prefix + alias.name).split("."),
                    )


def depth(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_no_layer_imports_a_later_one():
    backwards = [
        (str(file), name)
        for file, name in imports()
        if name[0] == "mia_core" and depth(name[1]) > depth(file.parts[0])
    ]
    assert {file for file, _ in backwards} == {"__init__"}


def test_only_the_interface_imports_streamlit():
    users = {file for file, name in imports() if name[0] == "streamlit"}
    assert {file.as_posix() for file in users if file.parts[0] != "ui"} == {"cli/launcher"}
