import builtins
import re
from pathlib import Path

import pytest

from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import Screen
from belote_env import Deal, Match, NotationError, action_name
from belote_env.storage.records import GameRecord, read_records, write_records
from page_samples import action_label, basic_deal, command

BOTS = ("--opponents", "basic", "--partner", "random", "--hints", "basic")
SAVED = Path("match-1.jsonl")
# Seat 0 is dealt JH 9H AS TS 7D, turns up 7H, and on taking gets JC and QD.
DECK = "JH 9H AS 7S 8S 9S JS QS KS 8H TH QH TS 7D KH AH 8D 9D TD JD 7H JC QD KD AD 7C 8C 9C TC QC KC AC"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def person(monkeypatch):
    """Seats a person who makes the first legal move so many times, and then stops as given."""

    def seat(moves=10**6, stop=EOFError):
        views = []

        def ask(_screen, view):
            if len(views) == moves:
                raise stop
            views.append(view)
            return action_name(view.legal_actions()[0])

        monkeypatch.setattr(Screen, "ask", ask)
        return views

    return seat


def saved_match(path=SAVED):
    (record,) = read_records(path)
    return record.game


def view_after(*actions):
    deal = Deal(DECK)
    for action in actions:
        deal.apply(action)
    return deal.view(0)


@pytest.mark.parametrize(
    ("before", "typed", "meant"),
    [
        *[((), typed, "pass") for typed in ("p", " PASS ", "no", "Je passe")],
        *[((), typed, "H") for typed in ("t", "take", "Yes!", "je prends", "cœur", "take hearts", "♥")],
        (("pass",) * 4, "clubs", "C"),
        *[(("H",), typed, "JH") for typed in ("jh", "HJ", "j ♥", "play the jack of hearts", "hearts jack", "V♥")],
        *[(("H",), typed, "TS") for typed in ("10", "t", "10s", "s10", "ten")],
        (("H",), "dame", "QD"),
        *[(("H",), typed, "JH") for typed in ("valet d'atout", "jack of trumps")],
        *[(("pass",) * 4, typed, "S") for typed in ("a pique", "à pique", "atout pique")],
        (("H",), "c", "JC"),
    ],
)
def test_input_is_forgiving(before, typed, meant):
    assert action_name(read_move(typed, view_after(*before))) == meant


@pytest.mark.parametrize(
    ("before", "typed", "message"),
    [
        ((), "", "Which one: pass, take ♥"),
        (("pass",) * 4, "take", "Which one: take ♠, take ♦, take ♣"),
        (("H",), "j", "Which one: J♥, J♣"),
        (("H",), "", "Which one"),
        (("H",), "q", "quit, or a queen"),
        ((), "h.", "help, hint, or hearts"),
        ((), "H", "help, hint, or hearts"),
        (("H",), "k", "none of your choices"),
        (("H",), "12", "none of your choices"),
    ],
)
def test_unclear_input_is_never_guessed(before, typed, message):
    with pytest.raises(NotationError, match=message):
        read_move(typed, view_after(*before))


def test_a_whole_match_is_played_scored_and_saved(person):
    views = person()
    output = command("play", *BOTS, "--seed", 1).output
    match = saved_match()
    assert match.is_over and max(match.totals) >= 1000
    assert f"You {'lose' if match.winner else 'win'} the match, {match.totals[0]} to {match.totals[1]}." in output
    assert f"{match.totals[0]} – {match.totals[1]}" in output
    hands = re.findall(r"Your hand: (.*)", output)
    for view, hand in zip(views, hands, strict=True):
        assert set(re.findall(r"\w+[♠♥♦♣]", hand)) == set(map(action_label, view.hand))
        if view.phase == "playing":
            assert set(re.findall(r"\[(.*?)\]", hand)) == set(map(action_label, view.legal_actions()))
    with pytest.raises(ValueError, match="is over"):
        command("play", "--resume", SAVED)


def test_requests_and_mistakes_leave_the_turn_with_the_person():
    write_records(SAVED, [GameRecord(Match(1, dealer=3, decks=[DECK]), ("you", "basic", "basic", "basic"))])
    typed = ["help", "?", "[bold]x", "spades", "score", "take", "kc", "tricks", "quit", "jh"]
    output = command("play", "--resume", SAVED, "--hints", "basic", typed="\n".join(typed)).output
    for reply in ("To bid", "Hint: take ♥", "'[bold]x' is none", "not on offer", "No deal", "you do not hold"):
        assert reply in output
    assert list(map(action_name, saved_match().deal.actions)) == ["H"]
    assert set(re.findall(r"\w+[♠♥♦♣]", output)) == set(map(action_label, view_after("H").hand))


@pytest.mark.parametrize(("stop", "status", "name"), [(EOFError, 0, "a.jsonl"), (KeyboardInterrupt, 130, "a.jsonl.gz")])
def test_a_stopped_match_resumes_as_if_it_had_not_stopped(person, stop, status, name):
    options = ("--opponents", "basic", "--partner", "basic", "--hints", "basic", "--seed", 2)
    person()
    command("play", *options, "--rules", "ffb,target=300")
    person(12, stop)
    stopped = command("play", *options, "--rules", "ffb,target=300", "--out", name)
    assert stopped.exit_code == status and f"--resume {name}" in stopped.output
    assert len(saved_match(name).deals) > 1 and not saved_match(name).is_over
    person()
    command("play", "--resume", name, "--hints", "basic")
    assert saved_match(name).deals == saved_match().deals


def test_a_match_resumed_with_other_bots_says_who_made_each_move(person):
    person(3, EOFError)
    command("play", "--opponents", "basic", "--partner", "basic", "--hints", "basic", "--seed", 2)
    deal, action = len(saved_match().deals) - 1, len(saved_match().deal.actions)
    for options in (("--opponents", "random"), ()):
        person(3, EOFError)
        command("play", "--resume", SAVED, "--hints", "basic", *options)
    (record,) = read_records(SAVED)
    assert record.players == ("you", "basic", "basic", "basic")
    assert record.substitutions == ((deal, action, ("you", "random", "basic", "random")),)


def test_a_cheat_is_marked_in_the_record_and_must_be_allowed_again():
    command("play", "--partner", "oracle", "--opponents", "basic", "--hints", "basic", "--allow-cheating")
    assert next(read_records(SAVED)).players == ("you", "basic", "oracle (cheating)", "basic")
    with pytest.raises(ValueError, match="--allow-cheating"):
        command("play", "--resume", SAVED)
    assert command("play", "--resume", SAVED, "--allow-cheating").exit_code == 0


def test_the_default_bot_is_the_pretrained_one():
    assert "Hint: " in command("play", typed="hint\n").output
    (record,) = read_records(SAVED)
    assert record.players == ("you", "pretrained", "pretrained", "pretrained")


def test_no_file_is_overwritten():
    write_records(SAVED, [basic_deal(0)])
    before = SAVED.read_bytes()
    assert "match-2.jsonl" in command("play", *BOTS).output
    with pytest.raises(ValueError, match="already exists"):
        command("play", *BOTS, "--out", SAVED)
    with pytest.raises(ValueError, match="cannot be resumed"):
        command("play", *BOTS, "--resume", SAVED)
    assert SAVED.read_bytes() == before


def test_a_file_changed_during_the_game_is_left_alone(monkeypatch):
    monkeypatch.setattr(builtins, "input", lambda _prompt: SAVED.write_text("theirs") and "pass")
    with pytest.raises(ValueError, match="Something else has changed"):
        command("play", *BOTS, "--seed", 1)
    assert SAVED.read_text() == "theirs"


def test_a_saved_match_runs_no_code_unless_allowed():
    Path("bot.py").write_text(
        "open('imported', 'w').close()\nclass Bot:\n    def act(self, view): return view.legal_actions()[0]\n"
    )
    write_records(SAVED, [GameRecord(Match(1), ("you", "basic", "py:bot.py:Bot", "basic"))])
    with pytest.raises(ValueError, match="--allow-code"):
        command("play", "--resume", SAVED, "--hints", "basic")
    assert not Path("imported").exists()
    command("play", "--resume", SAVED, "--hints", "basic", "--allow-code")
    assert Path("imported").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--opponents", "basci"), "Did you mean 'basic'"),
        (("--partner", "oracle"), "--allow-cheating"),
        (("--hints", "oracle"), "advice cannot use it"),
        (("--rules", "target=0"), "target must be"),
        (("--resume", "a.jsonl", "--seed", 1), "leave out"),
    ],
)
def test_bad_options_write_nothing(options, message):
    with pytest.raises(ValueError, match=message):
        command("play", *options)
    assert not list(Path().iterdir())
