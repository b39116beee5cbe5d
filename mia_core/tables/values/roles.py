"""What each column is for, decided once across the real tables."""

from typing import Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from mia_core.base.arrays import Floats
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.headers import name_key, words
from mia_core.tables.parsing.numbers import is_bound
from mia_core.tables.table import Column

Content: TypeAlias = Literal["numbers", "dates", "times", "text"]

MOST_CODED_VALUES = 5
# Columns that name a person. They take no part in distances, and are searched for in the release.
IDENTIFYING = ("identifier", "personal_detail", "free_text")

# fmt: off
_KEYS = {
    "id", "ids", "identifier", "identifiant", "uuid", "guid", "pid", "pidnum", "uid", "nir", "ssn",
    "ipp", "mrn", "nip", "matricule", "usubjid", "subjid", "iban", "patientid", "userid", "patid",
}
_PERSON_KEYS = {
    "pid", "pidnum", "nir", "ssn", "ipp", "mrn", "nip", "matricule", "usubjid", "subjid",
    "patientid", "userid", "patid",
}
_NUMBERINGS = {"no", "num", "number", "numero", "nr", "n", "code", "key", "ref", "reference"}
_PEOPLE = {
    "patient", "person", "personne", "subject", "sujet", "participant", "client", "customer",
    "user", "utilisateur", "member", "membre", "employee", "salarie", "assure", "individu",
    "dossier", "record", "sample", "respondent", "beneficiaire",
}
# Many people share one of these, so its key is a category.
_SHARED = {
    "site", "centre", "center", "hospital", "hopital", "clinic", "etablissement", "doctor",
    "physician", "medecin", "provider", "school", "store", "product", "produit", "drug",
}
_LINKS = {"de", "du", "d"}
_INDIVIDUALS = {"patient", "subject", "sujet", "participant", "respondent", "individu", "dossier"}
_COUNTS = {"n", "num", "number"}
_NAMES = {"name", "nom", "prenom", "surname", "firstname", "lastname", "fullname"}
_DETAILS = _NAMES | {
    "email", "mail", "courriel", "phone", "telephone", "tel", "mobile", "portable", "address",
    "adresse",
}
_QUALIFIERS = {"first", "last", "full", "family", "given", "famille", "naissance", "de", "du", "e"}
_CODES = {
    "code", "codes", "postcode", "postal", "postalcode", "codepostal", "zip", "zipcode", "cp",
    "plz", "insee", "commune", "departement", "department", "dept", "icd", "cim", "naf", "finess",
    "fips",
}
# Only as the whole header: "years_since_diagnosis" is a quantity.
_DIAGNOSES = {"diag", "dx", "diagnosis", "diagnostic", "code"}
_RANKS = {"primary", "secondary", "principal", "main"}
_MEASURES = {
    "count", "nb", "nombre", "n", "of", "total", "mean", "size", "taille", "population", "days",
    "jours", "rate", "taux", "amount", "montant", "distance", "age", "score", "per", "par",
    "median", "avg", "average", "sum", "income", "revenu", "salary", "salaire", "budget", "cost",
    "cout", "price", "prix", "density", "densite",
}
_WEIGHTS = {"weight", "wgt", "poids", "ponderation"}
_SEXES = {"sex", "sexe", "gender", "genre", "male", "female"}
_BIRTHS = {"birth", "birthdate", "dob", "yob", "born", "naissance", "nai", "ddn"}
_COUNTERS = {"", "x", "v", "n", "no", "index", "idx", "row", "ligne", "obs", "rownum", "level"}
# fmt: on
_GLANCE = 5_000
_MONTH = r"^(19|20)\d\d-(0[1-9]|1[0-2])$"


def content_of(field: Field) -> Content:
    """What most of the filled cells are. Numbers beside dates are dates in another writing."""
    filled = sum(cells.filled() for cells in field.cells.values())
    numbers = sum(map(_count_numbers, field.cells.values()))
    dated = [cells for cells in field.cells.values() if _is_mostly_dates(cells)]
    if dated:
        return "dates"
    if any(map(_is_mostly_times, field.cells.values())):
        return "times"
    return "numbers" if 2 * numbers > filled else "text"


def infer_column(field: Field, content: Content) -> Column:
    """A column of few whole numbers is told apart later, once its numbers are read."""
    name, said = field.name, set(words(field.name))
    if content == "dates":
        return Column(name, "date", "dates")
    if content == "times" and not _is_named_code(said):
        return Column(name, "numeric", "times")
    cells = max(field.cells.values(), key=len)
    if content == "numbers" and _has_fractions(cells) and not _is_person_key(said):
        is_named = said & {"icd", "cim"} or (said & _DIAGNOSES and said <= _DIAGNOSES | _RANKS)
        is_coded = is_named or cells.is_declared_category or _has_padded_decimals(cells)
        return (
            Column(name, "categorical", "code") if is_coded else Column(name, "numeric", "numbers")
        )
    if reason := _identifying_reason(field, cells, content, said):
        return Column(name, "ignored", reason)
    if any(other.is_declared_category for other in field.cells.values()):
        return Column(name, "categorical", "declared")
    if content != "numbers":
        return Column(name, "categorical", "text")
    is_coded = any(_is_zero_padded(c) or _are_departments(c, said) for c in field.cells.values())
    if _is_named_code(said) or is_coded:
        return Column(name, "categorical", "code")
    return Column(name, "numeric", "numbers")


def is_few_whole_numbers(columns: list[Floats]) -> bool:
    distinct: set[float] = set()
    for values in columns:
        # A glance at the first rows settles most columns.
        for rows in (values[:1000], values):
            distinct.update(np.unique(rows[np.isfinite(rows)])[: MOST_CODED_VALUES + 1].tolist())
            if len(distinct) > MOST_CODED_VALUES:
                return False
    return all(value.is_integer() for value in distinct)


def counts_from_start(cells: Cells) -> bool:
    """Whether the rows are numbered 0, 1, 2... or 1, 2, 3..., in any order."""
    values = _values(cells)
    if len(values) != len(cells) or values.min() not in (0, 1):
        return False
    return np.array_equal(np.sort(values), values.min() + np.arange(len(values)))


def is_named_as_key(name: str) -> bool:
    said = set(words(name))
    return bool(said & _KEYS or said <= _COUNTERS | _NUMBERINGS | _PEOPLE | {"unnamed"})


def is_named_as_name(name: str) -> bool:
    return is_named_as_detail(name) and not _NAMES.isdisjoint(words(name))


def is_named_as_detail(name: str) -> bool:
    """Return whether a header is that of a person's name, address or telephone number."""
    said = set(words(name))
    return bool(said & _DETAILS) and said <= _DETAILS | _QUALIFIERS | _PEOPLE | _NUMBERINGS


def is_person_name(name: str) -> bool:
    """Whether a header could be that of a person's key, such as "id" or "patient"."""
    said = set(words(name))
    return _is_person_key(said) or (bool(said & _INDIVIDUALS) and said <= _PEOPLE)


def names_a_person(name: str) -> bool:
    """Unlike "id" or "record_id", which may number visits."""
    return bool(set(words(name)) & ((_PEOPLE - {"record", "sample", "dossier"}) | _PERSON_KEYS))


def is_named_as_numbering(name: str) -> bool:
    """Return whether a header could number stays or claims, as "stay_no" and "CLAIMID" do."""
    said = set(words(name))
    is_key = bool(said & (_KEYS | _NUMBERINGS)) or name_key(name).endswith("id")
    return is_key and not (said & _PERSON_KEYS or is_named_as_detail(name))


def is_named_as_measure(name: str) -> bool:
    """Return whether a header is that of a quantity or of a survey's weight."""
    said = set(words(name))
    return bool(said & (_MEASURES - _COUNTS | _WEIGHTS)) or name_key(name).endswith(("wt", "wgt"))


def is_named_as_shared(name: str) -> bool:
    """Return whether a header is that of a code, a place or a provider."""
    return bool(set(words(name)) & (_CODES | _DIAGNOSES | _SHARED)) and not names_a_person(name)


def is_named_as_trait(name: str) -> bool:
    """Return whether a header is that of a sex or a birth, which a person keeps for life."""
    return not (_SEXES | _BIRTHS).isdisjoint(words(name))


def own_traits(names: list[str]) -> list[str]:
    """Return the plainest header of a sex and of a birth: "sex", and not "surgeon_sex"."""
    kinds = ([name for name in names if kind & set(words(name))] for kind in (_SEXES, _BIRTHS))
    return [min(kind, key=lambda name: len(words(name))) for kind in kinds if kind]


def is_whole(cells: Cells) -> bool:
    return not _has_fractions(cells)


def _identifying_reason(field: Field, cells: Cells, content: Content, said: set[str]) -> str | None:
    distinct, filled = int((~cells.may_be_gap).sum()), cells.filled()
    if distinct <= MOST_CODED_VALUES:
        return None
    is_numbered = content == "numbers" and all(map(counts_from_start, field.cells.values()))
    # Real identifiers would not start again in the holdout.
    if is_numbered and (len(field.cells) > 1 or said <= _COUNTERS | _NUMBERINGS):
        return "counter"
    is_bare = bool(said) and said <= _PEOPLE and (content == "text" or bool(said & _INDIVIDUALS))
    if (is_bare or _is_person_key(said)) and distinct > filled / 50:
        return "identifier"
    if said & _KEYS and said & _SHARED and not said & _PEOPLE and distinct < filled:
        return None
    if not said & _MEASURES:
        if said & _KEYS and distinct > filled / 2:
            return "identifier"
        if said & _PEOPLE and said & _NUMBERINGS:
            # "Client order number" numbers something, where "num user sessions" counts it.
            may_count = content == "numbers" and said & _NUMBERINGS <= _COUNTS
            is_count = may_count and words(field.name)[-1] not in ("num", "number")
            if distinct == filled or (distinct > filled / 2 and not is_count):
                return "identifier"
        # A short number is no phone or address, but minutes on the phone or years at the address.
        is_short = content == "numbers" and np.median(pc.utf8_length(cells.folded)) < 6
        if is_named_as_detail(field.name) and distinct > filled / 5 and not is_short:
            return "personal_detail"
    if content != "numbers":
        spaces = np.asarray(pc.count_substring(cells.folded, " "))
        if distinct > filled / 2 and np.median(spaces) >= 4:
            return "free_text"
        is_unique = distinct >= max(20, 0.98 * filled) and not _is_named_code(said)
        is_month = spelling.matches(cells.folded, _MONTH).mean() > 0.9
        return "identifier" if is_unique and not is_month else None
    return "identifier" if distinct == filled and _is_too_even(_values(cells)) else None


def _is_person_key(said: set[str]) -> bool:
    """Such as "id" or "N° de dossier", and not "n" or "number of record"."""
    is_key = said & _KEYS or (said & _PEOPLE and said & _NUMBERINGS)
    return bool(is_key) and said <= _KEYS | _PEOPLE | _NUMBERINGS | _LINKS


def _is_too_even(values: Floats) -> bool:
    """Measurements packed this closely would have repeated a value many times over."""
    gaps = np.diff(np.sort(values))
    return bool(len(gaps) >= 20 and gaps.min() > 0 and len(gaps) / (2 * np.median(gaps)) > 15)


def _is_named_code(said: set[str]) -> bool:
    return bool(said & (_CODES | _KEYS)) and not said & _MEASURES


def _is_zero_padded(cells: Cells) -> bool:
    if cells.floats is not None:
        return False
    texts = cells.folded.filter(~cells.may_be_gap)
    is_padded = spelling.matches(texts, r"^0\d{3,}$").any()
    return bool(is_padded and len(pc.utf8_length(texts).unique()) == 1)


def _has_padded_decimals(cells: Cells) -> bool:
    """As ICD-9 has: 042.0 beside 250.01. Padded measurements all have as many decimals."""
    texts = cells.take(np.arange(min(len(cells), _GLANCE))).as_text().folded
    dotted = texts.filter(spelling.matches(texts, r"^\d{3}\.\d\d?$"))
    return bool(spelling.matches(dotted, "^0").any() and len(pc.utf8_length(dotted).unique()) > 1)


def _are_departments(cells: Cells, said: set[str]) -> bool:
    """French ones. "dep" alone could be a depression score, so the codes must show it too."""
    if cells.floats is not None:
        return False
    texts = cells.folded.filter(~cells.may_be_gap)
    is_named = bool(said & {"dep", "dpt"}) and spelling.matches(texts, r"^(0\d|97\d)$").any()
    is_shown = is_named or spelling.matches(texts, "^0?2[ab]$").any()
    return bool(is_shown and spelling.matches(texts, r"^(0?\d?\d|0?2[ab]|9[789]\d)$").all())


def _values(cells: Cells) -> Floats:
    values = (
        cells.floats if cells.floats is not None else cells.numbers.values("point")[cells.codes]
    )
    return values[np.isfinite(values)]


def _has_fractions(cells: Cells) -> bool:
    if cells.floats is not None:
        return bool((np.floor(cells.floats) < cells.floats).any())
    values = np.fmax(abs(cells.numbers.point), abs(cells.numbers.comma))
    return bool((values[np.isfinite(values)] % 1).any() or cells.numbers.is_ambiguous.any())


def _count_numbers(cells: Cells) -> int:
    if cells.floats is not None:
        return cells.filled()
    # Bounds such as "<5" are no numbers, but they belong in a column of numbers.
    return cells.rows_where(cells.numbers.is_number | is_bound(cells.folded))


def _is_mostly_dates(cells: Cells) -> bool:
    return cells.floats is None and 2 * cells.rows_where(cells.dates.is_date) > cells.filled()


def _is_mostly_times(cells: Cells) -> bool:
    """Nearly all, as codes such as "12h" and ratios such as "1:16" can pass for times."""
    if cells.floats is not None:
        return False
    return cells.rows_where(~np.isnan(cells.times)) > 0.9 * cells.filled()
