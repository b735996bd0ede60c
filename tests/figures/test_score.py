"""A strong model's recorded answers. Not the held-out ones, or mending this would tune on them."""

from pathlib import Path

import pytest

from benchmarks import figures
from benchmarks.figures.replay import answers_in
from benchmarks.figures.scoring import score


@pytest.mark.slow
def test_the_development_answers_keep_their_score():
    answers = answers_in(Path(figures.__file__).with_name("development.jsonl"))

    total = score(answers, spoil_every=60)  # spoilt answers are the slow ones

    assert (total.right, total.wrong) == (496, 27)
    assert len(total.challenged) <= 16, total.challenged
    assert total.wrong_caught == total.wrong
    assert total.spoilt.total() > 50
    assert total.missed == total.given_a_formula == []
