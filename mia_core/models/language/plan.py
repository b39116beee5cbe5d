"""What to run on a language model."""

from collections.abc import Iterable
from dataclasses import dataclass

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.options import check_choice, check_whole

# These come from one pass of each model over the texts.
CHEAP_ATTACKS = ("loss", "zlib", "min_k", "min_k_plus", "reference", "extraction")
COSTLY_ATTACKS = ("neighbour", "lira", "sampling")
ATTACKS = CHEAP_ATTACKS + COSTLY_ATTACKS
NEED_A_REFERENCE = ("reference", "lira")
# It rewords French as well as English, and keeps the case.
DEFAULT_MASKED_MODEL = "google-bert/bert-base-multilingual-cased"
MOST_SAMPLES = 10_000


@dataclass(frozen=True)
class Plan:
    attacks: tuple[str, ...]
    shadows: int = 4
    samples: int = 1_000
    masked_model: str = DEFAULT_MASKED_MODEL
    # By default, as many as the model declares.
    shadow_epochs: int | None = None

    def __post_init__(self) -> None:
        check_whole("shadows", self.shadows, 2)
        check_whole("samples", self.samples, 1, MOST_SAMPLES)


def choose_attacks(names: Iterable[str] | None, *, has_reference: bool) -> tuple[str, ...]:
    """The cheap attacks by default. The loss attack always runs: the others build on it."""
    possible = [name for name in ATTACKS if has_reference or name not in NEED_A_REFERENCE]
    if names is None:
        return tuple(name for name in possible if name in CHEAP_ATTACKS)
    # RMIA comes from LiRA's shadow models.
    asked = ("lira" if name == "rmia" else name for name in names)
    wanted = {check_choice("attack", name, (*ATTACKS, "all")) for name in asked} | {"loss"}
    if lacking := sorted(wanted - {*possible, "all"}):
        raise reference_needed(lacking)
    return tuple(name for name in possible if name in wanted or "all" in wanted)


def reference_needed(names: list[str]) -> InputError:
    return ChoiceNeeded(
        "{attacks}: this needs the model as it was before fine-tuning. Run the audit with that "
        "model as the reference, or leave this out.",
        attacks=names,
    ).of("reference")
