"""Rounds with a vendor's closed engine: the files that go out, and those that come back."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import msgspec
import numpy as np

from mia_core.base.arrays import group_equal_rows
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.evidence.dealings import FOLDS, Dealings
from mia_core.synthetic.question import Question
from mia_core.synthetic.rounds.canaries import Canaries, draw_canaries
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.synthetic.rounds.result import Method
from mia_core.synthetic.rounds.running import Source, round_seed
from mia_core.synthetic.rounds.sources import of_releases
from mia_core.tables.reading.linked import LinkedTables, read_part
from mia_core.tables.reading.read import RawTable, Upload

MANIFEST, REQUEST, MEMBERS = "manifest.json", "request.pdf", "members"
_NUMBER = re.compile(r"(?:round|tour|manche)\D{0,2}(\d+)|^\D*(\d+)\D*$", re.IGNORECASE)
_DOCUMENTS = ("", ".doc", ".docx", ".htm", ".html", ".log", ".md", ".odt", ".pdf", ".png", ".rtf")
# Files by their path, each read only when it is needed.
Files = Mapping[str, Callable[[], bytes]]


@dataclass(frozen=True)
class PlannedRound:
    name: str
    people: int
    # Of the members' file or, for linked tables, of their files in the order of their names.
    sha256: str
    seed: int


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """It holds no cell. ``folds`` has one text for each dealing, with one digit for each person."""

    format: Literal[1] = 1
    kind: Literal["rounds_plan"] = "rounds_plan"
    cohort_sha256: str
    person: str | None
    # By the user, and not merely proposed.
    is_person_stated: bool
    seed: int
    folds: tuple[str, ...]
    rounds: tuple[PlannedRound, ...]
    household: str | None = None
    # The claim that the plan tests, and the further rounds that hold its canaries.
    epsilon: float | None = None
    delta: float = 0.0
    canary_rounds: tuple[PlannedRound, ...] = ()


def plan(
    cohort: Cohort, dealings: Dealings, question: Question
) -> tuple[Manifest, dict[str, bytes]]:
    """Return the manifest, and every file by its path."""
    files, rounds = dict[str, bytes](), []
    seed, further = question.seed, list[PlannedRound]()
    for number, is_out in enumerate(dealings.is_out):
        name, members = f"round-{number + 1:02}", cohort.members_file(is_out, for_vendor=True)
        own = (
            {".csv": members}
            if isinstance(members, bytes)
            else {f"/{n}": c for n, c in sorted(members.items())}
        )
        files |= {f"{MEMBERS}/{name}{ending}": content for ending, content in own.items()}
        digest = hashlib.sha256(b"".join(own.values())).hexdigest()
        rounds.append(PlannedRound(name, int((~is_out).sum()), digest, round_seed(seed, number)))
    for canaries in draw_canaries(cohort, seed) if question.epsilon is not None else ():
        name, content = f"round-{len(rounds) + len(further) + 1:02}", _file_of(cohort, canaries)
        files[f"{MEMBERS}/{name}.csv"] = content
        people = len(canaries.members) + int(canaries.is_in.sum())
        further.append(
            PlannedRound(name, people, hashlib.sha256(content).hexdigest(), canaries.seed)
        )
    manifest = Manifest(
        cohort_sha256=cohort.raw.input.sha256,
        person=cohort.person,
        is_person_stated=bool(cohort.reading.person or cohort.reading.rows_are_people),
        seed=seed,
        folds=tuple("".join(map(str, folds)) for folds in dealings.folds.tolist()),
        rounds=tuple(rounds),
        household=cohort.study.reading.household,
        epsilon=question.epsilon,
        delta=question.delta,
        canary_rounds=tuple(further),
    )
    return manifest, {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)), **files}


def _file_of(cohort: Cohort, canaries: Canaries) -> bytes:
    is_out = ~np.isin(np.arange(cohort.raw.input.rows), canaries.members)
    return canaries.csv(cohort.without_identifiers(is_out))


def plan_notice(cohort: Cohort) -> tuple[Finding, ...]:
    values = {"columns": cohort.identifiers, "person": cohort.person}
    return (Finding("plan_without_identifiers", values),) if any(values.values()) else ()


def read_manifest(file: Upload) -> Manifest:
    try:
        manifest = msgspec.json.decode(file.content, type=Manifest)
        is_whole = len(manifest.rounds) == FOLDS * len(manifest.folds) > 0 and manifest.seed >= 0
    except msgspec.DecodeError:
        is_whole = False
    if not (is_whole and all(set(folds) == set("0123") for folds in manifest.folds)):
        raise InputError(
            "{file} is not the manifest of a plan, or it was changed. Give the one that was "
            "written with the members' files.",
            file=file.name,
        )
    return manifest


def dealings_of(manifest: Manifest, cohort: Cohort) -> Dealings:
    is_same = manifest.cohort_sha256 == cohort.raw.input.sha256 and manifest.person == cohort.person
    if not (is_same and {len(folds) for folds in manifest.folds} == {len(cohort.units)}):
        raise InputError(
            "The plan was not made from {file}, or not with the same person column. Give the very "
            "file that it was made from, unchanged.",
            file=cohort.raw.label,
        )
    if manifest.household != cohort.study.reading.household:
        raise InputError(
            "The plan was made with another choice of household column ({planned}). Make the same "
            "choice, or make a new plan.",
            planned=manifest.household or "-",
        )
    folds = np.array([list(map(int, each)) for each in manifest.folds])
    # People whom the plan dealt apart are no unit, whatever is inferred of them now.
    return Dealings(folds, group_equal_rows([cohort.units, *folds], len(cohort.units)))


def of_vendor(cohort: Cohort, manifest: Manifest, files: Files, label: str) -> Source:
    """Return the vendor's files as a source. Refuse any that is missing, repeated or unchanged."""
    found = _by_round(files, manifest, label, isinstance(cohort.raw, LinkedTables))
    digests = {
        number: hashlib.sha256(b"".join(files[path]() for path in paths)).hexdigest()
        for number, paths in found.items()
        if paths
    }
    sent = {each.sha256 for each in (*manifest.rounds, *manifest.canary_rounds)}
    seen: dict[str, str] = {}
    for number, digest in digests.items():
        if digest in sent:
            raise InputError(
                "{file} is one of the members' files, and no release. Give only what the generator "
                "made.",
                file=found[number][0],
            )
        if digest in seen:
            raise InputError(
                "{first} and {second} are the same file. Each round needs a release of its own, "
                "made from its own members.",
                first=seen[digest],
                second=found[number][0],
            )
        seen[digest] = found[number][0]

    def release(number: int, *_round: object) -> RawTable:
        uploads = tuple(Upload(PurePosixPath(p).name, files[p]()) for p in found[number])
        return read_part(
            uploads if isinstance(cohort.raw, LinkedTables) else uploads[0], "synthetic"
        )

    def with_canaries(place: int, canaries: Canaries) -> RawTable | None:
        number, planned = len(manifest.rounds) + place, manifest.canary_rounds[place:][:1]
        # Other roles would draw other canaries than those that were sent.
        sent = [each.sha256 for each in planned] == [
            hashlib.sha256(_file_of(cohort, canaries)).hexdigest()
        ]
        return release(number) if sent and found[number] else None

    together = hashlib.sha256("".join(digests.values()).encode()).hexdigest()
    method = Method("vendor", label, {"releases_sha256": together})
    return of_releases(cohort, method, release, with_canaries if manifest.canary_rounds else None)


def _by_round(
    files: Files, manifest: Manifest, label: str, is_linked: bool
) -> dict[int, list[str]]:
    """Return each round's paths. One with canaries may have none, as an engine may refuse it."""
    count = len(manifest.rounds)
    found: dict[int, list[str]] = {n: [] for n in range(count + len(manifest.canary_rounds))}
    for path, number in _numbered(files, is_linked):
        if number not in found:
            raise InputError(
                "{file} belongs to no round of the plan. Name each release after its members' "
                "file, as in round-07.csv, and remove the rest.",
                file=path,
            )
        found[number].append(path)
    if missing := [f"round-{number + 1:02}" for number in range(count) if not found[number]]:
        raise InputError(
            "{file} has no release for {rounds}. Ask for them: leaving rounds out could hide those "
            "that leak.",
            file=label,
            rounds=missing,
        )
    if not is_linked and (twice := next((paths for paths in found.values() if paths[1:]), None)):
        raise InputError("One round has several releases: {files}. Keep one.", files=twice)
    return found


def releases_among(paths: Collection[str]) -> list[str]:
    """Return the paths of the tables. Text files count only if they are all that there is."""
    given = _added_to_the_plan(paths)
    suffixes = {path: PurePosixPath(path).suffix.lower() for path in given}
    tables = [path for path in given if suffixes[path] not in (*_DOCUMENTS, ".txt")]
    texts = [path for path in given if suffixes[path] == ".txt"]
    return tables or [path for path in texts if re.search(r"\d", PurePosixPath(path).name)]


def notes_among(paths: Collection[str]) -> list[str]:
    """Return the documents that a vendor added, which are not read."""
    return sorted(set(_added_to_the_plan(paths)) - set(releases_among(paths)))


def _added_to_the_plan(paths: Collection[str]) -> list[str]:
    return [path for path in sorted(paths) if PurePosixPath(path).name not in (MANIFEST, REQUEST)]


def _numbered(files: Files, is_linked: bool) -> Iterator[tuple[str, int | None]]:
    """Yield each release's path and round. The plan's folder counts if nothing lies beside it."""
    tables = releases_among(files)
    beside = [path for path in tables if MEMBERS not in PurePosixPath(path).parts[:-1]]
    for path in beside or tables:
        file = PurePosixPath(path)
        match = _NUMBER.search(file.parent.name if is_linked else file.name.partition(".")[0])
        yield path, int(match[1] or match[2]) - 1 if match else None
