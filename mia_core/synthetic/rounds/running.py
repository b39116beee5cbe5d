"""Plays the rounds that are missing, and keeps each as it ends."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from mia_core.base.arrays import Ints, Mask
from mia_core.base.cores.once import once
from mia_core.base.cores.threads import single_threaded_blas, slices
from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.parallel import Job, jobs_at_once, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.dealings import Dealings
from mia_core.synthetic.question import Question
from mia_core.synthetic.rounds.canaries import CanaryScores
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.synthetic.rounds.playing import Round, play
from mia_core.synthetic.rounds.pooling import Pooled
from mia_core.synthetic.rounds.result import Method
from mia_core.synthetic.rounds.store import RoundStore
from mia_core.tables.table import Study

# Past this, a sample of people is followed through all the rounds.
_MOST_TRACKED = 4_000

# The work left to a job: a round's study, and who in the cohort its people are.
RoundStudy: TypeAlias = Callable[[], tuple[Study, Ints]]


@dataclass(frozen=True)
class Source:
    """Where releases come from. ``prepare`` takes a round's number from 0, outsiders and seed."""

    method: Method
    prepare: Callable[[int, Mask, int], RoundStudy]
    # From the audit's seed to the scores of the canaries' rounds.
    with_canaries: Callable[[int, Progress], CanaryScores] | None = None
    # A search only asks its rounds for a verdict.
    is_reported: bool = True


def round_seed(seed: int, number: int) -> int:
    return int(np.random.default_rng([seed, 11, number]).integers(2**31))


class Rounds:
    """The rounds of one audit. All are played: stopping at a clear result adds false alarms."""

    def __init__(
        self, cohort: Study, dealings: Dealings, source: Source, question: Question
    ) -> None:
        """``cohort`` has everyone as its members."""
        self.cohort, self.dealings, self.source = cohort, dealings, source
        self.question = question.in_study(cohort)
        order = np.random.default_rng([question.seed, 13]).permutation(dealings.units.max() + 1)
        self.tracked = np.flatnonzero(np.isin(dealings.units, order[:_MOST_TRACKED]))
        self.played: dict[int, Round] = {}
        self.store: RoundStore | None = None
        self.canaries: CanaryScores | None = None

    @property
    def is_finished(self) -> bool:
        return len(self.played) == len(self.dealings)

    def identity(self, cohort: Cohort) -> object:
        """Return what a round depends on, except the code of a user's own generator."""
        return cohort.raw.input, cohort.reading, self.source.method, self.question.attacker

    def with_limits(self, policy: Policy, prior: float) -> Self:
        """Return the same rounds, to be judged otherwise. None is played again."""
        other = copy(self)
        other.question = replace(self.question, policy=policy, prior=prior)
        return other

    def resume(self, store: RoundStore) -> None:
        self.store = store
        self.played |= {n: found for n in range(len(self.dealings)) if (found := store.load(n))}

    def run(self, progress: Progress = silent) -> Pooled:
        self.play(progress)
        if "pooled" not in vars(self):
            progress(0.98, _("Pooling the rounds"))
        return self.pooled

    def play(self, progress: Progress = silent) -> None:
        total = len(self.dealings)
        missing = [number for number in range(total) if number not in self.played]
        # A user's own generator runs here, a few rounds ahead of the attacks at most.
        step = jobs_at_once() if self.source.method.is_foreign else total
        for batch in (missing[part] for part in slices(len(missing), step)):
            done = len(self.played) / total
            self._play(batch, stage(progress, 0.95 * done, 0.95 * (done + len(batch) / total)))
        play_canaries = self.source.with_canaries if self.question.epsilon is not None else None
        if play_canaries and self.canaries is None:
            self.canaries = play_canaries(self.question.seed, stage(progress, 0.95, 0.98))

    @once
    @single_threaded_blas()
    def pooled(self) -> Pooled:
        rounds = [self.played[number] for number in range(len(self.dealings))]
        return Pooled(self.cohort, self.dealings, self.tracked, rounds)

    def _play(self, numbers: list[int], progress: Progress) -> None:
        step, jobs, errors = _("Playing {count} rounds", count=len(self.dealings)), {}, {}
        progress(0, step)
        for number in numbers:
            seed = round_seed(self.question.seed, number)
            try:
                study_of_round = self.source.prepare(number, self.dealings.is_out[number], seed)
            except InputError as error:
                errors[number] = error
                break
            jobs[number] = Job(
                _attempt,
                study_of_round,
                self.tracked,
                self.question,
                seed,
                self.source.method.is_foreign,
                self.source.is_reported,
            )
        results = run_jobs(jobs.values(), len(jobs), progress, step, locally="shared")
        for number, result in zip(jobs, results, strict=True):
            if isinstance(result, InputError):
                errors[number] = result
                continue
            self.played[number] = result
            if self.store:
                self.store.save(number, result)
        if errors:
            raise self._failure(min(errors), errors[min(errors)])

    def _failure(self, number: int, cause: InputError) -> InputError:
        values = {"number": number + 1, "count": len(self.dealings), "cause": cause.detached()}
        if not (self.store and self.played):
            return InputError("Round {number} of {count}: {cause}", **values)
        return InputError(
            "Round {number} of {count}: {cause} The finished rounds are kept ({kept}): run the "
            "same audit again to go on. If you change what the generator does, start afresh "
            "(--restart).",
            kept=len(self.played),
            **values,
        )


def _attempt(study_of_round: RoundStudy, *arguments: Any) -> Round | InputError:
    """Play a round. An error is returned, as raising it would drop the rounds beside this one."""
    try:
        return play(*study_of_round(), *arguments)
    except InputError as error:
        return error.detached()
