"""What counts as the same text, and as no value at all."""

import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Mask

# These can also be real levels: NA is Namibia, and "none" a treatment.
GAP_WORDS = (
    "na", "nd", "nr", "nc", "none", "nil", "missing", "manquant", "unknown", "inconnu", "-", "?",
)  # fmt: skip
GAP_MARKS = (
    "", "n/a", "n.a.", "n.a", "n/d", "n.d.", "n.c.", "nan", "-nan", "nat", "null", "(null)", "<na>",
    "\\n", ".", "..", "...", "--", "---", "–", "—", "#n/a", "#na", "#null!", "#nul!", "#value!",
    "#valeur!", "#div/0!", "#ref!", "#num!", "#nombre!", "(vide)", "(blank)", "non renseigné",
)  # fmt: skip

_INVISIBLE = r"[\x{200b}-\x{200f}\x{2060}\x{feff}\x{ad}]"
# Spreadsheets keep text as text by writing ="0123", or '=text.
_WRAPPED = r'^="(.*)"$'
_GUARDED = r"^'([=+\-@\d])"


def tidy(texts: pa.Array) -> pa.Array:
    """One Unicode form and one kind of space, without the wrappers that spreadsheets add."""
    if not matches(texts, r"[^!-~]|^['=]").any():
        return texts
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), _INVISIBLE, "")
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"\s+", " "))
    texts = pc.replace_substring(texts, "’", "'")
    for wrapper in (_WRAPPED, _GUARDED):
        texts = pc.replace_substring_regex(texts, wrapper, r"\1")
    return texts


def fold(texts: pa.Array) -> pa.Array:
    """As ``tidy``, and in one case."""
    return pc.replace_substring(pc.utf8_lower(pc.utf8_upper(tidy(texts))), "ß", "ss")


def without_accents(folded: pa.Array) -> pa.Array:
    if not matches(folded, r"[^ -~]").any():
        return folded
    letters = pc.replace_substring_regex(pc.utf8_normalize(folded, "NFKD"), r"\p{Mn}", "")
    return pc.replace_substring(pc.replace_substring(letters, "œ", "oe"), "æ", "ae")


def letters_and_digits(folded: pa.Array) -> pa.Array:
    """What is left of a text whatever its accents, spacing and punctuation."""
    plain = without_accents(folded)
    # Unicode's classes take longer to compile than a short column takes to search.
    others = r"[^\pL\pN]+" if matches(plain, r"[^ -~]").any() else "[^0-9A-Za-z]+"
    return pc.replace_substring_regex(plain, others, "")


def matches(texts: pa.Array, pattern: str) -> Mask:
    found: Mask = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return found


def is_among(texts: pa.Array, choices: pa.Array | tuple[str, ...]) -> Mask:
    found: Mask = pc.is_in(texts, pa.array(choices, pa.string())).to_numpy(zero_copy_only=False)
    return found
