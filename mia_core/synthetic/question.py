"""The question that an audit answers: which attacker, against which limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.options import as_names, check_claim, check_seed
from mia_core.base.policy import DEFAULT_PRIOR, Policy, check_policy, check_prior
from mia_core.tables.headers import find_columns
from mia_core.tables.table import Study


@dataclass(frozen=True, kw_only=True)
class Question:
    """All that a verdict depends on besides the tables. Its fields are keys of saved reports."""

    # The columns that the attacker knows. Empty means all of them.
    known: tuple[str, ...]
    # The columns to guess even if they are known, with their rare values apart.
    sensitive: tuple[str, ...] = ()
    # The columns that one party holds and tries to link. Empty means several random halves.
    party: tuple[str, ...] = ()
    policy: Policy
    # The share of members among the attacker's candidates.
    prior: float
    seed: int
    # The differential privacy that the generator's maker claims.
    epsilon: float | None = None
    delta: float = 0.0

    @property
    def question(self) -> "Question":
        """The question alone, out of a saved record that extends it."""
        return Question(**{each.name: getattr(self, each.name) for each in fields(Question)})

    @property
    def attacker(self) -> object:
        """What the attacks' scores depend on. Other limits need no new attack."""
        return self.known, self.sensitive, self.party, self.seed

    def in_study(self, study: Study) -> "Question":
        """Return it with the columns' exact names. A name that fits no column is refused."""
        return replace(
            self,
            known=known_columns(study, self.known),
            sensitive=_exact_names(study, self.sensitive),
            party=_exact_names(study, self.party),
        )


def ask(
    *,
    known: Sequence[str] | None = None,
    sensitive: Sequence[str] | None = None,
    party: Sequence[str] | None = None,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
    seed: int = 0,
    epsilon: float | None = None,
    delta: float = 0.0,
) -> Question:
    """Return the question that a user's options state, once they are checked."""
    epsilon, delta = check_claim(epsilon, delta)
    return Question(
        known=as_names(known),
        sensitive=as_names(sensitive),
        party=as_names(party),
        seed=check_seed(seed),
        policy=check_policy(policy),
        prior=check_prior(prior),
        epsilon=epsilon,
        delta=delta,
    )


@dataclass(frozen=True)
class Aims:
    sensitive: tuple[str, ...] = ()
    party: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SavedQuestion:
    """The keys under which a sweep and a comparison save their question. They use no prior."""

    seed: int
    policy: Policy
    known: tuple[str, ...] = ()
    aims: Aims = field(default_factory=Aims)

    @staticmethod
    def keys_of(question: Question) -> dict[str, Any]:
        aims = Aims(question.sensitive, question.party)
        return {
            "seed": question.seed,
            "policy": question.policy,
            "known": question.known,
            "aims": aims,
        }

    @property
    def question(self) -> Question:
        return ask(known=self.known, policy=vars(self.policy), seed=self.seed, **vars(self.aims))


def known_columns(study: Study, wanted: Sequence[str]) -> tuple[str, ...]:
    """Return their exact names, or none if they are all the real columns."""
    found, names = _exact_names(study, wanted), {column.name for column in study.columns}
    is_all = set(found) >= names & set(map(study.source, study.real["members"].columns))
    return () if is_all else found


def _exact_names(study: Study, wanted: Sequence[str]) -> tuple[str, ...]:
    members = study.inputs["members"]
    headers = {
        c.name: c.name.partition(".")[2] if members.tables else c.name for c in study.columns
    }
    found = {
        name for each in wanted for name in find_columns(each, headers, members.name or "members")
    }
    return tuple(name for name in headers if name in found)


def known_summaries(study: Study, usable: tuple[str, ...]) -> list[str]:
    """Return the summaries that follow from these columns, and their tables' counts of rows."""
    tables = (
        [t for t in study.people.tables if t.tables["members"].columns.keys() & {*usable}]
        if study.people
        else []
    )
    counts = [name for table in tables for name in table.undated if name == f"count({table.name})"]
    return [
        name
        for name in study.tables["members"].columns
        if study.source(name) in usable or name in counts
    ]


def usable_columns(study: Study, known: tuple[str, ...]) -> tuple[str, ...]:
    """Return the known columns that can be compared in this release. Empty means all."""
    compared = study.compared
    usable = tuple(name for name in known if name in compared)
    if known and not usable:
        raise ChoiceNeeded(
            "The attacker knows only {columns}, and none of them can be compared in {file}. Let "
            "the attacker know other columns.",
            columns=known,
            file=study.inputs.get("synthetic", study.inputs["members"]).name or "synthetic",
        ).of("known")
    return usable if len(usable) < len(compared) else ()
