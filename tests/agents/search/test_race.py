import numpy as np

from belote_agents.search.race import Standing, race


def test_a_race_tries_only_the_actions_that_stay_and_stops_once_it_is_settled():
    tried, judged = [], []

    def try_actions(numbers, actions):
        tried.append(actions.tolist())
        return np.tile(actions, (len(numbers), 1)), np.ones(len(numbers))

    def drop_the_worst(running, values, weights):
        judged.append((running.tolist(), values.shape))
        means = weights @ values
        return Standing(int(means.argmax()), means > means.min(), is_settled=len(running) == 2)

    batches = [range(start, start + 2) for start in range(0, 10, 2)]
    assert race(np.array([5, 3, 9, 7]), batches, try_actions, drop_the_worst) == 9
    assert tried == [[5, 3, 9, 7], [5, 9, 7], [9, 7]]
    assert judged == [([0, 1, 2, 3], (2, 4)), ([0, 2, 3], (4, 3)), ([2, 3], (6, 2))]
