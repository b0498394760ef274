import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from belote_env import Deal, seeded_deck
from belote_env.seeding import derive_seed
from sample_games import named

WORD = 2**64


def splitmix64(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % WORD
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % WORD
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % WORD
        yield mixed ^ mixed >> 31


def plain_deck(seed, *place):
    key = seed
    for index in (0, *place):
        key = next(splitmix64(key + index * 0x9E3779B97F4A7C15))
    deck = []
    for card, noise in zip(range(32), splitmix64(key), strict=False):
        position = (noise % 2**32) * (card + 1) // 2**32
        deck.append(card)
        deck[card], deck[position] = deck[position], deck[card]
    return deck


def test_the_plain_generator_gives_the_known_splitmix64_outputs():
    outputs = splitmix64(0)
    assert [next(outputs), next(outputs)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@given(st.integers(0, WORD - 1), *[st.integers(0, 2**62)] * 3)
def test_a_deck_is_the_documented_function_of_its_four_numbers(seed, slot, episode, deal):
    assert seeded_deck(seed, slot, episode, deal) == plain_deck(seed, slot, episode, deal)


@pytest.mark.parametrize(
    ("place", "deck"),
    [
        (
            (1, 0, 0, 0),
            "QC 8C TC TH 7C 9H 9S KH 7D TS 9C QS KS AH 8D JD JH 8H AS 7H TD 8S 9D JC QD 7S QH AC KD JS AD KC",
        ),
        (
            (WORD - 1, 4095, 7, 3),
            "KD 7C TH TD 7D JS JD AH 8S AS KC QC KS AD TC 7H 8D QD AC 9C JH JC QH KH TS 8C 9S 7S QS 9D 8H 9H",
        ),
    ],
)
def test_released_decks_never_change(place, deck):
    assert named(seeded_deck(*place)) == named(plain_deck(*place)) == deck.split()


def test_no_two_places_share_a_deck():
    places = list(np.ndindex(5, 5, 5, 5))
    assert len({tuple(seeded_deck(*place)) for place in places}) == len(places)


def test_every_card_is_equally_likely_in_every_position():
    decks = np.array([seeded_deck(1, slot) for slot in range(6400)])
    counts = (decks[:, :, None] == np.arange(32)).sum(axis=0)
    chi_square, freedom = ((counts - 200) ** 2 / 200).sum() * 31 / 32, 31 * 31
    assert abs(chi_square - freedom) < 4 * (2 * freedom) ** 0.5


def test_the_first_dealer_moves_round_with_slot_and_episode():
    assert [Deal.from_seed(1, slot).dealer for slot in range(5)] == [3, 0, 1, 2, 3]
    assert [Deal.from_seed(1, 1, episode=episode).dealer for episode in range(3)] == [0, 1, 2]


def test_derived_seeds_are_repeatable_and_separate():
    seeds = [derive_seed(1, "bot"), derive_seed(1, "bot", 0), derive_seed(1, "cards"), derive_seed(2, "bot"), 1]
    assert len(set(seeds)) == len(seeds) and derive_seed(1, "bot") == seeds[0]


@pytest.mark.parametrize("seed", [-1, WORD, 1.0, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="seed must be a whole number"):
        seeded_deck(seed)
