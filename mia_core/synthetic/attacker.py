"""What the attacker knows of a person: some of the real columns or, when none is named, all."""

from collections.abc import Sequence

from mia_core.base.errors import ChoiceNeeded
from mia_core.tables.column_names import find_name
from mia_core.tables.table import Study


def known_columns(study: Study, wanted: Sequence[str]) -> tuple[str, ...]:
    """By their exact names. It does not depend on the release, so all releases face the same."""
    names = [column.name for column in study.columns]
    file = study.inputs["members"].name or "members"
    found = {find_name(name, names, file) for name in wanted}
    if found >= study.real["members"].columns.keys():
        return ()
    return tuple(name for name in names if name in found)


def usable_columns(study: Study, known: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the known columns that this release lets the attacker compare; none means all."""
    compared = study.tables["members"].columns
    usable = tuple(name for name in known if name in compared)
    if known and not usable:
        raise ChoiceNeeded(
            "The attacker knows only {columns}, and none of them can be compared in {file}. Let "
            "the attacker know other columns.",
            columns=known,
            file=study.inputs.get("synthetic", study.inputs["members"]).name or "synthetic",
        ).of("known")
    return usable if len(usable) < len(compared) else ()
