"""Tests a claimed epsilon on one release. A refutation must beat the control."""

from dataclasses import replace

from mia_core.evidence.epsilon import Epsilon, Scored, lower_bound, weigh_claim
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.controls.studies import control_study, cut_members
from mia_core.synthetic.question import Question


def claim_tested(assessment: Assessment, question: Question, *, is_valid: bool) -> Epsilon | None:
    """Return the claim's test. Without a valid holdout there is no guess, and so no bound."""
    if question.epsilon is None:
        return None
    game = assessment.game(question.known) if is_valid else None
    found = weigh_claim(_scored(game) if game else [], question.epsilon, question.delta)
    if game and found.refuted and _control_has_bound(assessment, game, question):
        return weigh_claim([], question.epsilon, question.delta)
    return found


def _control_has_bound(assessment: Assessment, game: MembershipGame, question: Question) -> bool:
    """Return whether a release that cannot leak gets a bound too, as the holdout differs."""
    study = assessment.study
    cut = assessment.kept("cut", lambda: cut_members(study, assessment.population))
    if cut is None:
        return False
    control = assessment.beside(control_study(study, cut), game.reuse_shares)
    return lower_bound(_scored(control.unplayed_game(question.known)), question.delta) > 0


def _scored(game: MembershipGame) -> list[Scored]:
    attacks = []
    for attack in game.score():
        rows, scores = game.scores_of(attack.name)
        households = None if game.households is None else game.households[rows]
        scored = Scored.of_people(scores, game.is_member[rows], households)
        attacks.append(replace(scored, is_dealt=False))
    return attacks
