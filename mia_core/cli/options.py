"""Options that several commands share."""

import csv
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from mia_core.base.errors import InputError
from mia_core.base.i18n import LANGUAGES
from mia_core.base.options import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    DEFAULT_NCP,
    ROLE_CHOICES,
    Ncp,
    check_ncp,
)
from mia_core.base.policy import DEFAULT_PRIOR, LIMITS, MEMBERSHIP_LIMITS, Policy, check_policy
from mia_core.cli.console import reporting_errors
from mia_core.generators.registry import DEFAULT_GENERATOR, GENERATORS

if TYPE_CHECKING:
    from mia_core.synthetic.question import Question
    from mia_core.tables.table import Part, Reading

Command = TypeVar("Command", bound=Callable[..., None])

# The reader checks files itself, so that its messages give the remedy in the user's language.
FILE = click.Path(path_type=Path, readable=False)


def input_file(flag: str, help: str, *, required: bool = False) -> Callable[[Command], Command]:
    """Given two files, click would keep the last one and say nothing."""

    def only(context: click.Context, _option: object, paths: tuple[Path, ...]) -> Path | None:
        if len(set(paths)) > 1:
            with reporting_errors(context.params.get("language", "en")):
                raise InputError(
                    "{flag} is given more than once: {files}. It takes one file.",
                    flag=flag,
                    files=paths,
                )
        return paths[0] if paths else None

    return click.option(flag, type=FILE, multiple=True, callback=only, required=required, help=help)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator for these options, which the help lists in this order."""
    return lambda command: reduce(lambda made, option: option(made), reversed(options), command)


def _columns_option(flag: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, callback=_columns, metavar="A,B", help=help)


def _limit(name: str) -> Callable[[Command], Command]:
    flag, default = "--" + name.replace("_", "-"), getattr(Policy, name)
    return click.option(
        flag, type=float, default=default, show_default=True, help=LIMITS[name].help
    )


def _columns(_context: click.Context, _option: object, lists: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for text in lists for name in next(csv.reader([text])) if name.strip())


members = input_file(
    "--members",
    "The rows that the generator saw: a file, or a folder of linked tables.",
    required=True,
)
holdout = input_file("--holdout", "Rows of the same population that the generator did not see.")
known = _columns_option("--known", "The only columns that the attacker knows.")
ncp = click.option(
    "--ncp",
    default=str(DEFAULT_NCP),
    metavar="N|all",
    show_default=True,
    help="How many principal components to compare.",
)
secret_seed = click.option(
    "--seed", type=int, help="Makes the same file again. It is then a key. Default: a secret one."
)
seed = click.option(
    "--seed", type=int, default=0, show_default=True, help="Seed of all random draws."
)
generator = click.option(
    "--generator",
    type=click.Choice(list(GENERATORS)),
    help=f"A built-in one. Default: {DEFAULT_GENERATOR}.",
)
k = click.option(
    "--k", type=int, help="Neighbours blended in an avatar (20), or fewest members in a leaf (50)."
)
target = click.option(
    "--target", metavar="COLUMN", help="Also train a model to predict this column."
)
prior = click.option(
    "--prior", default=DEFAULT_PRIOR, show_default=True, help="Share of members among candidates."
)
strict = click.option("--strict", is_flag=True, help="Exit with 1 unless the verdict is pass.")
decimal = click.option(
    "--decimal", type=click.Choice(DECIMAL_MARKS), help="For numbers like 1,234."
)
date_order = click.option(
    "--date-order", type=click.Choice(DATE_ORDERS), help="For dates like 03/04/2024."
)
sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Send the work, and so the data, to this Dask cluster."
)
column = click.option("--column", metavar="NAME", help="The column of the texts. Default: text.")
json_file = click.option(
    "--json", "json_file", type=FILE, help="Write the result as JSON; - is standard output."
)
language = click.option(
    "--lang",
    "language",
    type=click.Choice(LANGUAGES),
    default="en",
    show_default=True,
    is_eager=True,
)
# ``parse_reading`` takes the values of these five.
reading = together(
    click.option(
        "--role",
        multiple=True,
        metavar="COLUMN=ROLE",
        help=f"One of {', '.join(ROLE_CHOICES)}. Repeatable.",
    ),
    click.option(
        "--sheet",
        multiple=True,
        metavar="[TABLE=]NAME",
        help="The sheet of every workbook, or of members, holdout or synthetic. Repeatable.",
    ),
    decimal,
    date_order,
)
person = together(
    click.option(
        "--person",
        multiple=True,
        metavar="[TABLE.]COLUMN",
        help="The rows that share this value are one person. Repeatable, for linked tables.",
    ),
    click.option(
        "--no-person",
        "rows_are_people",
        is_flag=True,
        help="Declare that every row is a different person.",
    ),
)
household = click.option(
    "--household", metavar="COLUMN", help="The people who share this value are relatives."
)
released_columns = together(
    click.option(
        "--match",
        multiple=True,
        metavar="RELEASED=REAL",
        help="This released column is that real one. Repeatable.",
    ),
    click.option(
        "--made-up",
        multiple=True,
        metavar="COLUMN",
        help="Declare that a released column derives from nobody's data. Repeatable.",
    ),
    _columns_option(
        "--public-values",
        "Declare that the generator got these columns' lists of values from elsewhere.",
    ),
)
matching = together(
    released_columns,
    click.option(
        "--holdout-unseen",
        is_flag=True,
        help="Declare that the holdout was set aside before the release was made.",
    ),
)
# ``parse_question`` takes the values of these two.
policy = together(*map(_limit, MEMBERSHIP_LIMITS))
criteria = together(
    _limit("max_excess"),
    _columns_option("--sensitive", "The columns whose disclosure would do harm, to test further."),
    _columns_option(
        "--party", "The columns that one party holds, and tries to link with the others."
    ),
)
claim = together(
    click.option("--epsilon", type=float, help="The differential privacy that the maker claims."),
    click.option("--delta", default=0.0, show_default=True, help="The delta that goes with it."),
)
also_released = click.option(
    "--also-released",
    type=FILE,
    multiple=True,
    help="Another release of the same members, which the recipient may hold. Repeatable.",
)
documents = together(
    click.option("--pdf", type=FILE, help="Write the report as PDF."),
    click.option("--html", type=FILE, help="Write the report as one HTML file."),
    click.option(
        "--context", multiple=True, metavar="KEY=TEXT", help="For the report. Repeatable."
    ),
)


def parse_ncp(text: str) -> Ncp:
    try:
        value: int | str = int(text)
    except ValueError:
        value = text.strip().lower()
    return check_ncp(value)


def parse_question(values: dict[str, Any], seed: int = 0) -> "Question":
    """Take the attacker's columns, the limits and the prior out of ``values``."""
    from mia_core.synthetic.question import ask

    names = [
        name
        for name in ("known", "sensitive", "party", "prior", "epsilon", "delta")
        if name in values
    ]
    stated = {name: values.pop(name) for name in names}
    return ask(**stated, policy=vars(parse_policy(values)), seed=seed)


def parse_reading(
    role: tuple[str, ...],
    sheet: tuple[str, ...],
    match: tuple[str, ...] = (),
    person: tuple[str, ...] = (),
    **rest: Any,
) -> "Reading":
    from mia_core.tables.table import PARTS, Reading

    sheets: dict[Part, str] = {}
    for text in sheet:
        named = {p: text.removeprefix(f"{p}=") for p in PARTS if text.startswith(f"{p}=")}
        sheets = sheets | named if named else dict.fromkeys(PARTS, text) | sheets
    roles = {column: chosen for column, _, chosen in (text.rpartition("=") for text in role)}
    pairs = [text.rpartition("=") for text in match]
    if wrong := [real for released, _, real in pairs if not released]:
        raise InputError("--match is {text}. Write it as RELEASED=REAL.", text=wrong[:1])
    matched = {released: real for released, _, real in pairs}
    first = person[0] if person else None
    return Reading(roles, sheets, match=matched, person=first, person_keys=person[1:], **rest)


def check_csv_names(*paths: Path) -> None:
    for path in paths:
        if path.suffix.lower() not in (".csv", ".txt"):
            raise InputError("{file} will hold CSV. End its name with .csv.", file=str(path))


def parse_policy(values: dict[str, Any]) -> Policy:
    """Takes the limits out of ``values``."""
    return check_policy({limit: values.pop(limit) for limit in LIMITS if limit in values})
