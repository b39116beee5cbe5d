"""Where each round's release comes from."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints, Mask
from mia_core.base.errors import InputError
from mia_core.base.options import Ncp
from mia_core.generators.command import Command
from mia_core.generators.generator import Generator
from mia_core.generators.guard import guard
from mia_core.generators.registry import generator_kind
from mia_core.generators.sharing import to_share
from mia_core.synthetic.rounds.canaries import Canaries, Release, play_canaries
from mia_core.synthetic.rounds.cohort import Cohort, fewest_members
from mia_core.synthetic.rounds.result import Method
from mia_core.synthetic.rounds.running import RoundStudy, Source
from mia_core.tables.frames import whole_frame
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.linked import read_part, tables_of
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.split import study_of_rows
from mia_core.tables.table import Coverage, Part, Reading, Study, Table


def on_typed_rows(cohort: Study, method: Method, generator: Generator) -> Source:
    """Return a source for a cohort with one row a person. Nothing is written or read again."""
    return Source(
        method, lambda _n, is_out, seed: partial(_generate, cohort, generator, is_out, seed)
    )


def of_built_in(cohort: Cohort, name: str, k: int | None, ncp: Ncp) -> Source:
    kind = generator_kind(name)
    k = kind.chosen_k(k, fewest_members(len(cohort.units)))
    return of_generator(cohort, built_in_method(name, k, ncp), kind.make(k, ncp))


def built_in_method(name: str, k: int, ncp: Ncp) -> Method:
    return Method(name, None, {"k": k, "ncp": ncp} if generator_kind(name).uses_ncp else {"k": k})


def of_generator(cohort: Cohort, method: Method, generator: Generator) -> Source:
    def made_from(members: RawTable, seed: int) -> RawTable:
        study = study_of_rows({"members": members}, cohort.reading)
        shared = to_share(generator(study, seed), study, members, seed, in_order=True)
        return read_part(shared.frame(), "synthetic")

    def release(_number: int, is_out: Mask, seed: int) -> RawTable:
        return made_from(cohort.split(is_out).part(holdout=False), seed)

    def with_canaries(_place: int, canaries: Canaries) -> RawTable:
        return made_from(
            read_part(Upload("members.csv", canaries.csv(cohort.raw)), "members"), canaries.seed
        )

    source = of_releases(cohort, method, release, with_canaries)
    if cohort.person is None:
        return replace(source, prepare=on_typed_rows(cohort.study, method, generator).prepare)
    study_of_rows({"members": cohort.raw}, cohort.reading)
    return source


def of_function(cohort: Cohort, given: object, function: Callable[[Any, int], Any]) -> Source:
    """Return a source that calls it on rows of the DataFrames ``given``, or else of typed ones."""
    tables = tables_of(cohort.raw)
    by_name = given if isinstance(given, Mapping) else {"": given}
    named = {str(name).replace(".", "_"): frame for name, frame in by_name.items()}
    frames = {
        name: frame
        if isinstance(frame := named.get(name), pd.DataFrame) and len(frame) == table.input.rows
        else whole_frame(table, cohort.reading)
        for name, table in tables.items()
    }

    def release(_number: int, is_out: Mask, seed: int) -> RawTable:
        in_holdout = cohort.split(is_out).in_holdout
        members = {
            name: _rows(frame, ~in_holdout[name]) if name in in_holdout else frame.copy()
            for name, frame in frames.items()
        }
        made = function(members.get("", members), seed)
        if not isinstance(made, pd.DataFrame | Mapping):
            raise InputError(
                "The generator returned a {kind}. Have it return a pandas DataFrame.",
                kind=type(made).__name__,
            )
        return read_part(made, "synthetic")

    def with_canaries(_place: int, canaries: Canaries) -> RawTable | None:
        members = canaries.frame(frames[""])
        try:
            made = function(members, canaries.seed)
        except Exception:
            # A generator that is given its domain may well refuse a value outside it.
            return None
        return read_part(made, "synthetic")

    name = getattr(function, "__name__", type(function).__name__)
    return of_releases(cohort, Method("function", name), release, with_canaries)


def of_command(cohort: Cohort, command: Command) -> Source:
    def release(_number: int, is_out: Mask, seed: int) -> RawTable:
        return command(cohort.members_file(is_out), seed)

    def with_canaries(_place: int, canaries: Canaries) -> RawTable:
        return command(canaries.csv(cohort.raw), canaries.seed)

    return of_releases(cohort, Method("command", command.program), release, with_canaries)


def of_releases(
    cohort: Cohort,
    method: Method,
    release: Callable[[int, Mask, int], RawTable],
    with_canaries: Release | None,
) -> Source:
    def prepare(number: int, is_out: Mask, seed: int) -> RoundStudy:
        parts, people = cohort.parts(is_out)
        parts["synthetic"] = release(number, is_out, seed)
        return partial(_read, parts, cohort.reading_for(parts["synthetic"]), people, seed)

    return Source(method, prepare, with_canaries and partial(play_canaries, cohort, with_canaries))


def _rows(frame: pd.DataFrame, is_kept: Mask) -> pd.DataFrame:
    kept = frame[is_kept].copy()
    return kept if any(frame.index.names) else kept.reset_index(drop=True)


def _read(
    parts: Mapping[Part, RawTable], reading: Reading, people: Ints, seed: int
) -> tuple[Study, Ints]:
    study = read_study(parts, reading, seed)
    if not study.is_compared:
        raise InputError(
            "No column of {file} could be matched with the cohort's. Have the generator write a "
            "table with the same headers as its input.",
            file=parts["synthetic"].label,
        )
    return study, people


def _generate(cohort: Study, generator: Generator, is_out: Mask, seed: int) -> tuple[Study, Ints]:
    rows: dict[Part, Ints] = {"members": np.flatnonzero(~is_out), "holdout": np.flatnonzero(is_out)}
    real: dict[Part, Table] = {part: cohort.tables["members"].take(r) for part, r in rows.items()}
    study = replace(cohort, tables=real, real=real)
    members = study.members_alone()
    guarded = guard(generator(members, seed), members, seed)
    release, study = guarded.release, replace(study, levels=guarded.study.levels)
    coverage = tuple(Coverage(name, "attacked", None, name, "name") for name in release.columns)
    study = replace(study, tables={**real, "synthetic": release}, coverage=coverage)
    return study, np.concatenate(list(rows.values()))
