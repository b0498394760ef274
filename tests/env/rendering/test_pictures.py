import xml.etree.ElementTree as ET

import numpy as np
import pytest
from pettingzoo.test import render_test
from PIL import Image

import belote_env
from belote_env import Deal, Match, seeded_deck
from belote_env.game.deal import positions
from belote_env.game.notation import names, parse_action
from belote_env.rendering import picture, save_gif, svg
from belote_env.rendering.cards import BACK, HEIGHT, WIDTH, card_shapes
from belote_env.rendering.raster import rasterise
from belote_env.rendering.wording import in_hand_order


def played(deck, cards=32, **options):
    deal = Deal(deck, **options)
    deal.apply(deal.legal_actions()[-1])
    for _ in range(cards):
        deal.apply(deal.legal_actions()[0])
    return deal


def frames_of(path):
    with Image.open(path) as gif:
        for number in range(gif.n_frames):
            gif.seek(number)
            yield np.array(gif.convert("RGB")), gif.info["duration"]


def test_every_render_mode_passes_pettingzoo(capsys):
    assert set(belote_env.env().metadata["render_modes"]) == {"ansi", "human", "rgb_array"}
    render_test(belote_env.env)
    assert "Turned:" in capsys.readouterr().out


def test_every_card_looks_different_even_when_fanned():
    cards = [rasterise(card_shapes(card, WIDTH / 2, HEIGHT / 2), WIDTH, HEIGHT) for card in range(BACK + 1)]
    assert len({card.crop((0, 0, 28, HEIGHT)).tobytes() for card in cards}) == 33


@pytest.mark.parametrize("cards", [None, 0, 1])
def test_a_view_shows_its_own_hand_and_no_other(cards):
    def dealt(first, second):
        deck = seeded_deck(5)
        deck[first], deck[second] = deck[second], deck[first]
        return Deal(deck) if cards is None else played(deck, cards)

    original, others_swapped, own_swapped = dealt(0, 0), dealt(3, 6), dealt(3, 9)
    for draw in (svg, lambda table: picture(table).tobytes()):
        assert draw(original.view(3)) == draw(others_swapped.view(3))
        assert draw(original.view(3)) != draw(own_swapped.view(3))
        assert draw(original) != draw(others_swapped)


def test_a_view_shows_how_many_cards_the_others_hold():
    back_colour = card_shapes(BACK, 0, 0)[2].colour
    for position in positions(played(seeded_deck(2))):
        assert svg(position.view(0)).count(back_colour) == sum(map(len, position.hands[1:]))


def test_notebooks_get_well_formed_svg():
    match = Match(1)
    thrown_in = Deal(seeded_deck(1), totals=(990, 12), carried=81)
    for _ in range(8):
        thrown_in.apply("pass")
    for table in (match, match.view(2), thrown_in, played(seeded_deck(1), rules="ffb")):
        assert ET.fromstring(table._repr_svg_()).tag == "{http://www.w3.org/2000/svg}svg"
    assert all(text in svg(thrown_in) for text in (">Thrown in: 0 to 0<", ">990<", ">81 held<"))


def test_hands_are_held_trumps_first_and_strongest_first():
    cards = map(parse_action, ["AH", "9H", "JH", "JS", "TS", "KS", "7D", "8C"])
    assert names(in_hand_order(cards, trump=1)) == "JH 9H AH 8C 7D TS KS JS"


def test_an_episode_records_to_a_gif(tmp_path):
    env = belote_env.env(render_mode="rgb_array")
    env.reset(seed=1)
    frames = [env.render()]
    for _ in range(4):
        env.step(env.deal.legal_actions()[-1])
        frames.append(env.render())
    assert frames[0].shape == (608, 896, 3)
    save_gif(frames, tmp_path / "frames.gif", fps=4)
    save_gif(env.deal, tmp_path / "deal.gif", fps=4)
    assert (tmp_path / "frames.gif").read_bytes() == (tmp_path / "deal.gif").read_bytes()
    for frame, (stored, duration) in zip(frames, frames_of(tmp_path / "frames.gif"), strict=True):
        assert duration == 250
        assert np.abs(frame.astype(int) - stored).mean() < 2


def test_a_gif_replaces_a_file_only_when_asked(tmp_path):
    path = tmp_path / "mine.gif"
    path.write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        save_gif(Deal.from_seed(1), path)
    assert path.read_text() == "mine"
    with pytest.raises(ValueError, match="True or False"):
        save_gif(Deal.from_seed(1), path, overwrite="false")
    save_gif(Deal.from_seed(1), path, overwrite=True)
    assert len(list(frames_of(path))) == 1


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "at least one frame"),
        (["text"], {}, "uint8 array"),
        ([None], {}, "rgb_array"),
        ([np.zeros((2, 2, 3), np.uint8), np.zeros((3, 3, 3), np.uint8)], {}, "one size"),
        (3, {}, "Cannot animate"),
        ([], {"fps": 0}, "frames a second"),
    ],
)
def test_bad_frames_are_refused(tmp_path, frames, options, message):
    with pytest.raises(ValueError, match=message):
        save_gif(frames, tmp_path / "bad.gif", **options)
    assert not list(tmp_path.iterdir())


def test_only_tables_are_drawn():
    with pytest.raises(ValueError, match="Pass a Deal"):
        picture("JH")
