"""Whether the two sets can give a meaningful answer about a model."""

from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP


def sets_overlap(members: str, holdout: str) -> InputError:
    return InputError(
        "The two sets overlap: {holdout} has rows or people that are also in {members}. Remove "
        "them from {holdout}: it must hold only records that the model never saw.",
        members=members,
        holdout=holdout,
    )


def check_enough(file: str, records: int) -> None:
    if records < SMALLEST_GROUP:
        raise InputError(
            "{file} gives a set of only {records} different records. Give at least {least} "
            "members and as many non-members; 500 of each is better.",
            file=file,
            records=records,
            least=SMALLEST_GROUP,
        )
