"""Member texts and holdout texts, checked and pooled."""

from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.arrays import Mask
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.models.validity import check_enough
from mia_core.tables.table import Input, Part
from mia_core.texts.corpus import Corpus, check_one_kind
from mia_core.texts.words import identity


@dataclass(frozen=True)
class TextSets:
    """Each different text once: its repeats would count as independent evidence."""

    inputs: dict[Part, Input]
    texts: list[str]
    is_member: Mask
    # The members as they were given, to train on.
    training: tuple[str, ...]
    findings: tuple[Finding, ...]

    def without(self, gone: Container[int]) -> "TextSets":
        """Texts that leave the training are members no more."""
        training = tuple(text for place, text in enumerate(self.training) if place not in gone)
        members = list({identity(text): text for text in training}.values())
        holdout = self.texts[int(self.is_member.sum()) :]
        check_enough(self.inputs["members"].name or "members", len(members))
        is_member = np.repeat([True, False], [len(members), len(holdout)])
        return replace(self, texts=members + holdout, is_member=is_member, training=training)


def pool_texts(members: Corpus, holdout: Corpus) -> TextSets:
    check_one_kind(f"{members.label} + {holdout.label}", (members.texts[0], holdout.texts[0]))
    inside = set(map(identity, members.texts))
    shared = [n for n, t in zip(holdout.lines, holdout.texts, strict=True) if identity(t) in inside]
    if shared:
        raise InputError(
            "The two sets overlap: texts of {holdout} are also in {members} ({texts}, the first "
            "on line {line}). Remove them from {holdout}: it must hold only texts that the model "
            "never saw.",
            members=members.label,
            holdout=holdout.label,
            texts=len(shared),
            line=shared[0],
        )
    corpora: dict[Part, Corpus] = {"members": members, "holdout": holdout}
    texts: list[str] = []
    sizes = []
    findings = [*members.findings, *holdout.findings]
    for part, corpus in corpora.items():
        distinct = {identity(text): text for text in corpus.texts}
        check_enough(corpus.label, len(distinct))
        if extra := len(corpus.texts) - len(distinct):
            findings.append(Finding("repeated_texts", {"table": part, "texts": extra}))
        texts += distinct.values()
        sizes.append(len(distinct))
    inputs = {part: corpus.input for part, corpus in corpora.items()}
    return TextSets(inputs, texts, np.repeat([True, False], sizes), members.texts, (*findings,))
