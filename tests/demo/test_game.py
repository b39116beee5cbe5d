import numpy as np
import pytest

from mia_core.demo.game import GUESSES, Game, search
from mia_core.demo.lesson import KNOWN_TO_A_NEIGHBOUR


def test_searching_beats_a_coin_against_the_leaky_release_alone():
    scores = []
    for seed in range(40):
        game = Game.deal(np.random.default_rng(seed))
        for place, turn in enumerate(game.turns):
            game.guess(place, len(search(turn, KNOWN_TO_A_NEIGHBOUR)) > 0)
        scores.append([*game.score("leaky")[:2], *game.score("safe")[:2]])
    leaky, *others = np.mean(scores, axis=0) / GUESSES
    assert leaky > 0.9
    assert others == pytest.approx([0.5] * 3, abs=0.1)


def test_a_second_click_does_not_answer_the_next_turn():
    game = Game.deal(np.random.default_rng(0))
    game.guess(0, True)
    game.guess(0, False)
    assert game.guesses == [True]
