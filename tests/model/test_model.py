from collections import Counter

from tests.model.run import rounds


def test_random_use_shows_everyone_what_they_may_see_and_nothing_else(embedded_deployment):
    for failure in rounds(embedded_deployment, steps=1000, tally=Counter()):
        if failure:
            raise failure
