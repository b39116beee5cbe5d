"""The public functions. Each checks its arguments, and hands over to a workflow."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.base.options import (
    DEFAULT_K,
    DEFAULT_NCP,
    DEFAULT_ROUNDS,
    DEFAULT_SHADOWS,
    Ncp,
    as_names,
    check_extras,
    check_flag,
    check_names,
    check_ncp,
    check_seed,
    check_whole,
)
from mia_core.base.policy import DEFAULT_PRIOR, MEMBERSHIP_LIMITS, check_policy, check_prior
from mia_core.generators.avatars import Avatars
from mia_core.generators.fingerprint import fingerprint
from mia_core.generators.registry import DEFAULT_GENERATOR
from mia_core.generators.sharing import sharing_seed, to_share
from mia_core.models.language.plan import Plan, choose_attacks
from mia_core.report.public import GeneratorReport, ModelReport, ReleaseReport, RepairResult
from mia_core.synthetic.audit import audit_release, with_knowledge
from mia_core.synthetic.question import ask
from mia_core.synthetic.rounds import sources
from mia_core.synthetic.rounds.audit import audit_rounds
from mia_core.synthetic.rounds.store import RoundStore
from mia_core.synthetic.search.repair import Repairer
from mia_core.synthetic.together.audit import audit_together
from mia_core.tables.parsing.dates import DateOrder
from mia_core.tables.parsing.numbers import DecimalMark
from mia_core.tables.reading.linked import Sources, read_parts
from mia_core.tables.reading.read import Source
from mia_core.tables.split import study_of_rows
from mia_core.tables.table import PARTS, Part, Reading
from mia_core.texts.corpus import TextSource, read_corpus
from mia_core.workflows import (
    assess_classifier,
    assess_delivered,
    assess_language_model,
    assess_release,
    assess_releases,
    assess_scores,
    open_cohort,
    open_rounds,
)

# A column, or that column in each of some tables, or the statement that there is none.
Person: TypeAlias = str | Mapping[str, str] | Literal[False] | None


def audit(
    *,
    members: Sources,
    holdout: Sources | None = None,
    synthetic: Sources,
    ncp: Ncp = DEFAULT_NCP,
    seed: int = 0,
    quick: bool = False,
    known: Sequence[str] | None = None,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
    roles: Mapping[str, str] | None = None,
    sheet: str | Mapping[Part, str] | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    link: str | None = None,
    match: Mapping[str, str] | None = None,
    made_up: Sequence[str] | None = None,
    public_values: Sequence[str] | None = None,
    holdout_unseen: bool = False,
    person: Person = None,
    sensitive: Sequence[str] | None = None,
    party: Sequence[str] | None = None,
    household: str | None = None,
    by_knowledge: bool = False,
    also_released: Sequence[Sources] = (),
    epsilon: float | None = None,
    delta: float = 0.0,
) -> ReleaseReport:
    """Measure how well a synthetic release hides who was in the data.

    Tables are DataFrames or paths. ``members`` are the rows that the generator saw, ``holdout``
    rows of the same population that it did not see. ``quick`` measures only the protection rate,
    Hidden Rate and cloaking, at the chosen ``ncp``. ``known`` names the only columns that the
    attacker knows, ``policy`` changes the verdict's limits, and ``prior`` is the share of members
    among an attacker's candidates.

    A pass needs every released column to be tested. ``match`` says which real column a released
    one is, and ``made_up`` declares those that derive from nobody's data. ``holdout_unseen``
    declares that the holdout was set aside before the release was made, and ``public_values`` that
    the generator got these columns' lists of values from outside the data.

    ``person`` is the column whose value a person's rows share; False states that every row is
    another person, although an identifier repeats. Linked tables are a dict by name, or a folder,
    and ``person`` may then give the key of one or several of them, as ``{"patients": "Id"}``.
    ``household`` is the column whose value relatives share.

    ``sensitive`` are columns to guess even if they are known, with their rare values apart.
    ``party`` are those that one party holds, and tries to link with the others.
    ``by_knowledge`` also measures attackers who know only a few columns; it changes no verdict.

    ``also_released`` are other releases of the same members: the verdict is then for someone who
    holds them all. ``epsilon`` and ``delta`` are the differential privacy that the generator's
    maker claims. The audit can refute them, and never confirms them.

    Bad input raises ``InputError``; the other arguments say how to read the tables.
    """
    ncp, by_knowledge = check_ncp(ncp), check_flag("by_knowledge", by_knowledge)
    # One table is itself a sequence, or would be mistaken for one.
    others: list[Any] = (
        list(also_released) if isinstance(also_released, list | tuple) else [also_released]
    )
    others = [each for each in others if each is not None]
    check_extras(quick=quick, by_knowledge=by_knowledge, epsilon=epsilon, also_released=others)
    if synthetic is None:
        raise InputError("There is no release to audit. Give one as “synthetic”.")
    question = ask(
        known=known,
        sensitive=sensitive,
        party=party,
        policy=policy,
        prior=prior,
        seed=seed,
        epsilon=epsilon,
        delta=delta,
    )
    reading = Reading(
        dict(roles or {}),
        _sheets(sheet),
        decimal,
        date_order,
        link,
        match=check_names("match", match),
        made_up=as_names(made_up),
        public_values=as_names(public_values),
        holdout_unseen=check_flag("holdout_unseen", holdout_unseen),
        household=_name(household),
        **_person(person),
    )
    if others:
        releases = assess_releases(members, holdout, [synthetic, *others], reading, question.seed)
        return ReleaseReport.of(audit_together(releases, ncp, question))
    tables = dict(zip(PARTS, (members, holdout, synthetic), strict=True))
    assessment = assess_release(tables, reading, seed=question.seed, quick=bool(quick))
    result = audit_release(assessment, ncp, question)
    return ReleaseReport.of(with_knowledge(assessment, result) if by_knowledge else result)


def make_avatars(
    members: Source,
    k: int = DEFAULT_K,
    ncp: Ncp = DEFAULT_NCP,
    seed: int | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """Generate avatars by the published method, without the values that few people hold.

    Row i is made from member i, so shuffle the rows before anyone else sees them. The seed is
    secret unless you give one. Yours is then a key: whoever has it can test who is a member.
    The result's ``attrs["findings"]`` say which columns were grouped, capped or emptied.
    """
    ncp, seed = check_ncp(ncp), sharing_seed(seed)
    reading = Reading(dict(roles or {}), _sheets(sheet), decimal, date_order)
    raw = read_parts({"members": members}, reading)
    study = study_of_rows(raw, reading)
    avatars = Avatars(k, ncp)(study, seed)
    return to_share(avatars, study, raw["members"], seed, in_order=True).frame(members)


def audit_generator(
    *,
    cohort: Sources,
    generator: str | Callable[[Any, int], Any] = DEFAULT_GENERATOR,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    person: Person = None,
    policy: Mapping[str, float] | None = None,
    synthetic: Sources | None = None,
    k: int | None = None,
    ncp: Ncp = DEFAULT_NCP,
    known: Sequence[str] | None = None,
    sensitive: Sequence[str] | None = None,
    party: Sequence[str] | None = None,
    prior: float = DEFAULT_PRIOR,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    made_up: Sequence[str] | None = None,
    public_values: Sequence[str] | None = None,
    work: str | os.PathLike[str] | None = None,
    household: str | None = None,
    epsilon: float | None = None,
    delta: float = 0.0,
) -> GeneratorReport:
    """Audit a generator on a whole cohort, in which everyone takes turns as an outsider.

    ``generator`` is "avatars" or "trees", with their setting ``k``, or else any function from
    the members' DataFrame and a seed to a release. ``rounds`` is rounded up to a multiple of four.
    ``synthetic`` is a release made from the whole cohort, to check too. ``work`` is a folder that
    keeps the finished rounds until the audit ends, so that the same call can go on from them.
    A claimed ``epsilon`` adds up to 18 runs of the generator, on members and fictional canaries.
    """
    question = ask(
        known=known,
        sensitive=sensitive,
        party=party,
        policy=policy,
        prior=prior,
        seed=seed,
        epsilon=epsilon,
        delta=delta,
    )
    reading = Reading(
        dict(roles or {}),
        _sheets(sheet),
        decimal,
        date_order,
        made_up=as_names(made_up),
        public_values=as_names(public_values),
        household=_name(household),
        **_person(person),
    )
    people = open_cohort(cohort, reading, question.seed, has_delivered=synthetic is not None)
    if callable(generator):
        source = sources.of_function(people, cohort, generator)
    else:
        source = sources.of_built_in(people, generator, k, check_ncp(ncp))
    delivered = assess_delivered(people, synthetic, question.seed)
    played = open_rounds(people, source, rounds, question)
    if work is not None:
        code = fingerprint(generator)
        played.resume(RoundStore(Path(work), (played.identity(people), code)))
    result = audit_rounds(people, played, delivered)
    if played.store:
        played.store.clear()
    return GeneratorReport.of(result)


def repair(
    *,
    members: Source,
    holdout: Source | None = None,
    synthetic: Source | None = None,
    target: str | None = None,
    policy: Mapping[str, float] | None = None,
    seed: int | None = None,
    known: Sequence[str] | None = None,
    sensitive: Sequence[str] | None = None,
    party: Sequence[str] | None = None,
    roles: Mapping[str, str] | None = None,
    sheet: str | Mapping[Part, str] | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    match: Mapping[str, str] | None = None,
    household: str | None = None,
) -> RepairResult:
    """Search for the most useful release that passes: a change to ``synthetic``, or a new one.

    ``target`` is a column that analysts will want to predict. The result's ``release`` is None if
    nothing could be shown to pass. Its seed is secret unless you give one. Yours is then a key:
    whoever has it can test who is a member.
    """
    question = ask(known=known, sensitive=sensitive, party=party, policy=policy)
    reading = Reading(
        dict(roles or {}),
        _sheets(sheet),
        decimal,
        date_order,
        match=check_names("match", match),
        household=_name(household),
    )
    raw = read_parts({"members": members, "holdout": holdout, "synthetic": synthetic}, reading)
    found = Repairer(raw, reading, question, target).repair(seed=seed)
    return RepairResult(found.result, found.release.frame(members) if found.release else None)


def audit_scores(
    scores: Source,
    *,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> ModelReport:
    """Audit any model from a table with the columns ``member`` (1 or 0) and ``loss``.

    ``label`` and one ``p_CLASS`` column a class may stand for the loss.
    ``reference_loss``, and pairs such as ``shadow_1_loss`` and ``shadow_1_in``, add the calibrated
    attacks.
    """
    limits, prior = check_policy(policy, MEMBERSHIP_LIMITS), check_prior(prior)
    assessment = assess_scores(scores, sheet, Reading(decimal=decimal).decimal)
    return ModelReport.of(assessment.judge(limits, prior))


def audit_classifier(
    *,
    members: Source,
    holdout: Source,
    target: str,
    model: Any = "forest",
    shadows: int = DEFAULT_SHADOWS,
    defences: Sequence[Mapping[str, float]] = (),
    seed: int = 0,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
    roles: Mapping[str, str] | None = None,
    sheet: str | Mapping[Part, str] | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    person: Person = None,
) -> ModelReport:
    """Audit a classifier or a regression that learnt ``target`` from the members.

    ``model`` is "forest", "mlp", "boosting" or "logistic", to be trained here, or your own
    scikit-learn estimator or pipeline, which needs both tables as DataFrames and is left unchanged.
    """
    shadows, seed = check_whole("shadows", shadows, 2), check_seed(seed)
    limits, prior = check_policy(policy, MEMBERSHIP_LIMITS), check_prior(prior)
    reading = Reading(dict(roles or {}), _sheets(sheet), decimal, date_order, **_person(person))
    assessment = assess_classifier(
        (members, holdout), target, model, reading, shadows=shadows, defences=defences, seed=seed
    )
    return ModelReport.of(assessment.judge(limits, prior))


def audit_language_model(
    *,
    model: str | os.PathLike[str],
    members: TextSource,
    holdout: TextSource,
    reference: str | os.PathLike[str] | None = None,
    attacks: Sequence[str] | None = None,
    column: str | None = None,
    shadows: int = Plan.shadows,
    samples: int = Plan.samples,
    masked_model: str | os.PathLike[str] = Plan.masked_model,
    defences: Sequence[Mapping[str, float]] = (),
    seed: int = 0,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
) -> ModelReport:
    """Audit a Hugging Face causal model, given by name or folder. It needs the extra ``llm``.

    Texts are paths, or lists of strings or of conversations (lists of ``role`` and ``content``).
    ``reference`` is the model before its fine-tuning.
    By default, only the attacks that take one pass over the texts are run.
    """
    seed = check_seed(seed)
    limits = check_policy(policy, MEMBERSHIP_LIMITS)
    prior = check_prior(prior)
    names = [attacks] if isinstance(attacks, str) else attacks
    chosen = choose_attacks(names, has_reference=reference is not None)
    plan = Plan(chosen, shadows, samples, os.fspath(masked_model))
    corpora = read_corpus(members, "members", column), read_corpus(holdout, "holdout", column)
    assessment = assess_language_model(
        model, reference, corpora, plan, defences=defences, seed=seed
    )
    return ModelReport.of(assessment.judge(limits, prior))


def _person(person: Person) -> dict[str, Any]:
    if isinstance(person, Mapping):
        keys = tuple(f"{str(table).replace('.', '_')}.{key}" for table, key in person.items())
        return {"person": keys[0] if keys else None, "person_keys": keys[1:]}
    column = None if person is None or person is False else str(person)
    return {"person": column, "rows_are_people": person is False}


def _name(column: str | None) -> str | None:
    return None if column is None else str(column)


def _sheets(sheet: str | Mapping[Part, str] | None) -> dict[Part, str]:
    return dict.fromkeys(PARTS, sheet) if isinstance(sheet, str) else dict(sheet or {})
