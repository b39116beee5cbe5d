"""The public functions."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.base.options import (
    DEFAULT_K,
    DEFAULT_NCP,
    DEFAULT_SHADOWS,
    Ncp,
    check_flag,
    check_names,
    check_ncp,
    check_seed,
    check_whole,
)
from mia_core.base.policy import DEFAULT_PRIOR, check_policy, check_prior
from mia_core.defences.settings import LANGUAGE_MODEL, check_trials
from mia_core.generators.avatars import Blender
from mia_core.models.language.plan import Plan, choose_attacks
from mia_core.models.result import ModelAudit
from mia_core.synthetic.auditor import Auditor
from mia_core.synthetic.result import ReleaseAudit
from mia_core.tables.align import align
from mia_core.tables.frames import to_frame
from mia_core.tables.reading.read import Source, read_table, read_tables
from mia_core.tables.table import PARTS, Part, Reading, Study
from mia_core.tables.values.date_parsing import DateOrder
from mia_core.tables.values.number_parsing import DecimalMark
from mia_core.texts.corpus import TextSource, read_corpus


def audit(
    *,
    members: Source,
    holdout: Source | None = None,
    synthetic: Source,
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
    holdout_unseen: bool = False,
) -> ReleaseAudit:
    """Measure how well a synthetic release hides who was in the data.

    Tables are DataFrames or paths. ``members`` are the rows that the generator saw, ``holdout``
    rows of the same population that it did not see. ``quick`` measures only the protection rate,
    Hidden Rate and cloaking, at the chosen ``ncp``. ``known`` names the only columns that the
    attacker knows, ``policy`` changes the verdict's limits, and ``prior`` is the share of members
    among an attacker's candidates. Read the result through ``to_dict()``.

    A pass needs every released column to be tested. ``match`` says which real column a released
    one is, and ``made_up`` declares those that derive from nobody's data. ``holdout_unseen``
    declares that the holdout was set aside before the release was made.

    Bad input raises ``InputError``; the other arguments say how to read the tables.
    """
    ncp, seed = check_ncp(ncp), check_seed(seed)
    if synthetic is None:
        raise InputError("There is no release to audit. Give one as “synthetic”.")
    limits, prior = check_policy(policy), check_prior(prior)
    reading = Reading(
        dict(roles or {}),
        _sheets(sheet),
        decimal,
        date_order,
        link,
        match=check_names("match", match),
        made_up=_names(made_up),
        holdout_unseen=check_flag("holdout_unseen", holdout_unseen),
    )
    study = load_study({"members": members, "holdout": holdout, "synthetic": synthetic}, reading)
    auditor = Auditor(study, seed=seed, quick=bool(quick))
    return auditor.audit(ncp, known=_names(known), policy=limits, prior=prior)


def make_avatars(
    members: Source,
    k: int = DEFAULT_K,
    ncp: Ncp = DEFAULT_NCP,
    seed: int = 0,
    *,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """Generate avatars by the published method, for exploration.

    Row i is made from member i, so shuffle the rows before anyone else sees them.
    """
    ncp, seed = check_ncp(ncp), check_seed(seed)
    reading = Reading(dict(roles or {}), _sheets(sheet), decimal, date_order)
    study = load_study({"members": members}, reading)
    avatars = Blender(study, ncp).avatars(k, seed)
    return to_frame(avatars, study, like=members if isinstance(members, pd.DataFrame) else None)


def audit_scores(
    scores: Source,
    *,
    policy: Mapping[str, float] | None = None,
    prior: float = DEFAULT_PRIOR,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> ModelAudit:
    """Audit any model from a table with the columns ``member`` (1 or 0) and ``loss``.

    ``reference_loss``, and pairs such as ``shadow_1_loss`` and ``shadow_1_in``, add the calibrated
    attacks.
    """
    from mia_core.models.scores.auditor import scores_trial

    limits, prior = check_policy(policy), check_prior(prior)
    table = read_table(scores, "members", sheet)
    return scores_trial(table, Reading(decimal=decimal).decimal).judge(limits, prior)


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
) -> ModelAudit:
    """Audit a classifier that learnt ``target`` from the members.

    ``model`` is "forest", "mlp", "boosting" or "logistic", to be trained here, or your own
    scikit-learn estimator or pipeline, which needs both tables as DataFrames and is left unchanged.
    """
    from mia_core.defences import trials
    from mia_core.models.classifier.opening import open_classifier

    shadows, seed = check_whole("shadows", shadows, 2), check_seed(seed)
    limits, prior = check_policy(policy), check_prior(prior)
    reading = Reading(dict(roles or {}), _sheets(sheet), decimal, date_order)
    auditor = open_classifier(members, holdout, target, model, reading, seed)
    tried = check_trials(defences, auditor.name)
    attempts = [trials.try_on_classifier(auditor, shadows, settings) for settings in tried]
    return trials.with_defences(auditor.trial(shadows).judge(limits, prior), attempts)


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
) -> ModelAudit:
    """Audit a Hugging Face causal model, given by name or folder. It needs the extra ``llm``.

    Texts are lists of strings or paths. ``reference`` is the model before its fine-tuning.
    By default, only the attacks that take one pass over the texts are run.
    """
    from mia_core.defences import trials
    from mia_core.models.language.opening import open_language_model

    seed, limits, prior = check_seed(seed), check_policy(policy), check_prior(prior)
    names = [attacks] if isinstance(attacks, str) else attacks
    chosen = choose_attacks(names, has_reference=reference is not None)
    plan = Plan(chosen, shadows, samples, os.fspath(masked_model))
    corpora = read_corpus(members, "members", column), read_corpus(holdout, "holdout", column)
    tried = check_trials(defences, LANGUAGE_MODEL)
    auditor = open_language_model(model, reference, *corpora, seed)
    attempts = [trials.try_on_language_model(auditor, plan, settings) for settings in tried]
    return trials.with_defences(auditor.trial(plan).judge(limits, prior), attempts)


def load_study(sources: Mapping[Part, Source | None], reading: Reading | None = None) -> Study:
    reading = reading or Reading()
    return align(read_tables(sources, reading), reading)


def _sheets(sheet: str | Mapping[Part, str] | None) -> dict[Part, str]:
    return dict.fromkeys(PARTS, sheet) if isinstance(sheet, str) else dict(sheet or {})


def _names(columns: Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else () if columns is None else tuple(columns)
