"""Whether a saved report is what its files give."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from mia_core.base.findings import about
from mia_core.base.options import DEFAULT_NCP
from mia_core.base.progress import Progress, silent
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.audit import audit_release, with_knowledge
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.synthetic.search.evaluation import Evaluation
from mia_core.synthetic.search.recipes import Recipe
from mia_core.synthetic.search.repair import searched_outsiders
from mia_core.synthetic.together.audit import audit_together
from mia_core.tables.choices import for_release
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.archives import is_zip, unzipped
from mia_core.tables.reading.linked import read_part, read_parts
from mia_core.tables.reading.read import RawTable, Upload, load_file
from mia_core.tables.split import real_tables
from mia_core.tables.table import PARTS, Part

# None of these follows from the three files.
_NOT_RECOMPUTED = ("version", "date", "context", "demo", "sweep", "comparison")
# Processors differ in their last digits, far below what a report shows.
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Verification:
    """``differences`` are paths in the JSON. Nothing is recomputed from the wrong files."""

    wrong_files: tuple[Part, ...]
    differences: tuple[str, ...]

    @property
    def matches(self) -> bool:
        return not (self.wrong_files or self.differences)


def verify(
    report: ReleaseAudit,
    paths: Mapping[Part, Path],
    progress: Progress = silent,
    also_released: Sequence[Path] = (),
) -> Verification:
    files, stated = _load(report, paths), _stated_hashes(report)
    actual = {part: _hash(file) for part, file in files.items()}
    loaded = (_load(report, {"synthetic": path})["synthetic"] for path in also_released)
    others = {_hash(file): file for file in loaded}
    wrong = [part for part in PARTS if stated.get(part) != actual.get(part)]
    if others.keys() != {entry.input.sha256 for entry in report.releases[1:]}:
        wrong.append("synthetic")
    if wrong:
        return Verification(tuple(dict.fromkeys(wrong)), ())
    asked, given = report.parameters, [others[e.input.sha256] for e in report.releases[1:]]
    raw = [
        read_parts(files | {"synthetic": f}, asked.reading) for f in (files["synthetic"], *given)
    ]
    # The report keeps the choices that were about its first release.
    readings = [asked.reading, *(for_release(asked.reading, each["synthetic"]) for each in raw[1:])]
    first, *rest = (
        Assessment(read_study(tables, reading, asked.seed), seed=asked.seed, quick=asked.quick)
        for tables, reading in zip(raw, readings, strict=True)
    )
    if rest:
        named = dict(zip((entry.name for entry in report.releases), (first, *rest), strict=True))
        again = audit_together(named, asked.ncp, asked.question, progress)
    else:
        again = audit_release(first, asked.ncp, asked.question, progress)
    if report.by_knowledge is not None:
        again = with_knowledge(first, again, progress)
    return Verification((), tuple(differences(_figures(report), _figures(again), "")))


def verify_repair(
    report: ReleaseAudit | GeneratorAudit, paths: Mapping[Part, Path], progress: Progress = silent
) -> Verification:
    """Confirm the delivered file again, as the repair did. Its seed is not needed.

    The files are those that the repair was given, whichever of their rows its report is about.
    """
    asked, [made] = report.parameters, (f.values for f in report.findings if f.code == "made_here")
    files, stated = _load(report, paths), _stated_hashes(report)
    actual = {part: _hash(file) for part, file in files.items()}
    if wrong := tuple(part for part in stated if stated[part] != actual.get(part)):
        return Verification(wrong, ())
    del files["synthetic"]
    [release] = unzipped(load_file(paths["synthetic"]))
    seed = asked.seed - (made["attempt"] if report.kind == "generator" else 0)
    real = real_tables(read_parts(files, asked.reading), asked.reading)
    evaluation = Evaluation(real, DEFAULT_NCP, seed)
    prediction = report.usefulness and report.usefulness.prediction
    confirmation = evaluation.confirm(
        msgspec.convert({"steps": made["steps"]}, Recipe),
        release.content,
        replace(asked.question, seed=seed),
        made["attempt"],
        progress,
        name=release.name,
        searched=searched_outsiders(len(evaluation.study.tables.get("holdout", ())), seed),
        target=prediction.target if prediction else None,
    )
    again = replace(confirmation.report(), usefulness=confirmation.file.usefulness)
    return Verification((), tuple(differences(_figures(report), _figures(again), "")))


def _load(
    report: ReleaseAudit | GeneratorAudit, paths: Mapping[Part, Path]
) -> dict[Part, Upload | RawTable]:
    """Return the files. A folder or a zip is read, as a report names it by its tables' hashes."""
    sheets = report.parameters.reading.sheets
    return {
        part: read_part(path, part, sheets.get(part))
        if path.is_dir() or is_zip(path.name)
        else load_file(path)
        for part, path in paths.items()
    }


def _stated_hashes(report: ReleaseAudit | GeneratorAudit) -> dict[Part, str]:
    return {part: file.sha256 for part, file in report.inputs.items() if file}


def _hash(file: Upload | RawTable) -> str:
    return (
        hashlib.sha256(file.content).hexdigest() if isinstance(file, Upload) else file.input.sha256
    )


def _figures(report: ReleaseAudit | GeneratorAudit) -> dict[str, Any]:
    # How a file was made cannot be read from it.
    made = about(report.findings, "file_made")
    report = replace(report, findings=tuple(f for f in report.findings if f not in made))
    fields = {key: value for key, value in report.to_dict().items() if key not in _NOT_RECOMPUTED}
    # A file may have been renamed since.
    sizes = {part: file and [file.rows, file.people] for part, file in report.inputs.items()}
    for entry in fields.get("releases", ()):
        entry["input"] = entry["input"]["rows"]
    return fields | {"inputs": sizes}


def differences(stated: Any, found: Any, path: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict) and stated.keys() == found.keys():
        for key in stated:
            yield from differences(stated[key], found[key], f"{path}.{key}".lstrip("."))
    elif isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for place, pair in enumerate(zip(stated, found, strict=True)):
            yield from differences(pair[0], pair[1], f"{path}[{place}]")
    elif isinstance(stated, int | float) and isinstance(found, int | float):
        if not math.isclose(stated, found, rel_tol=0, abs_tol=_TOLERANCE):
            yield path
    elif stated != found:
        yield path
