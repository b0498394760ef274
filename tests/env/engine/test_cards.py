from hypothesis import given
from hypothesis import strategies as st

from belote_env.engine.cards import count, members, nth


@given(st.sets(st.integers(0, 36), min_size=1))
def test_action_sets_behave_like_sorted_lists(actions):
    bits = sum(1 << member for member in set(actions))
    assert members(bits) == [nth(bits, index) for index in range(count(bits))] == sorted(actions)
