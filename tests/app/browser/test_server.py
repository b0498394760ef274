import json
import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from belote_app.browser import guard
from belote_app.playing.saving import read_match
from belote_env import GameRecord, Match, write_records
from belote_env.game.sampler import sample_deals
from processes import IS_WINDOWS
from table_visits import QUICK_BOTS, Visitor, check_nothing_hidden, printed_by_example, refused, served

SEED, FILE = 7_654_321_987, Path("matches/match-1.jsonl")
TABLE = ("table", "--no-browser", *QUICK_BOTS, "--hints", "basic", "--seed", SEED)
MOODY_BOT = """
import pathlib, time
class Bot:
    def act(self, view):
        while pathlib.Path("slow").exists():
            time.sleep(0.01)
        if pathlib.Path("broken").exists():
            raise RuntimeError(f"holding {view.hand}")
        return view.legal_actions()[0]
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def visitor():
    with served(*TABLE, "--rules", "target=200") as (link,):
        yield Visitor(link).play(0)


def saved(file=FILE):
    return read_match(file)[0]


@pytest.mark.parametrize("rules", ["ffb-declarations,target=400", "contree,no_trump=yes,target=400"])
def test_a_whole_match_is_saved_and_shows_no_hidden_card(rules):
    with served(*TABLE, "--rules", rules) as (link,):
        visitor = Visitor(link).play(0)
        assert visitor.call("hint", visitor.place) == 200
        assert json.loads(visitor.heard[-1])["hint"][0]["action"] in visitor.frame["legal"]
        visitor.play()
    match, record = read_match(FILE)
    assert match.is_over and tuple(visitor.frame["score"]["after"]) == match.totals
    assert record.players == ("you", "basic", "heuristic", "basic")
    assert str(match.totals) in printed_by_example("table.md")
    assert check_nothing_hidden(visitor.heard, match.deals, SEED) == sum(len(deal.actions) + 1 for deal in match.deals)


def test_the_check_for_hidden_cards_sees_one(visitor):
    reply = json.loads(visitor.heard[-1])
    reply["frames"][-1]["scene"]["hands"][1] = list(saved().deal.hands[1][:1])
    with pytest.raises(AssertionError):
        check_nothing_hidden([json.dumps(reply)], saved().deals, SEED)


@pytest.mark.parametrize("moves", [0, 4])
def test_replies_are_the_same_whatever_the_hidden_cards_and_the_seed(visitor, moves):
    visitor.play(moves)
    view, replies = saved().view(0), set()
    for seed, deal in enumerate(sample_deals(view, 3, seed=1)):
        match = Match(seed, view.rules, dealer=deal.dealer, decks=[deal.deck])
        for action in deal.actions:
            match.apply(action)
        Path(f"other-{seed}").mkdir()
        write_records(f"other-{seed}/match-1.jsonl", [GameRecord(match, ("you", "basic", "basic", "basic"))])
        with served("table", "--no-browser", "--hints", "basic", "--out", f"other-{seed}") as (link,):
            other = Visitor(link).play(0)
            other.call("hint", other.place)
            other.call("news?after=1-0-0" if moves else "")
            replies.add(tuple(other.heard))
    assert len(replies) == 1


def test_a_move_that_comes_many_times_is_played_once(visitor):
    visitor.play(2)
    before = len(saved().deal.plays)
    with ThreadPoolExecutor(6) as tabs:
        statuses = list(tabs.map(lambda _: visitor.move(), range(6)))
    assert sorted(statuses) == [204, *[409] * 5]
    stale = visitor.place | {"action": 0}
    visitor.wait_for_turn()
    assert visitor.call("move", stale | {"action": visitor.frame["legal"][0]}) == 409
    assert before < len(saved().deal.plays) <= before + 7 and len(saved().deal.hands[0]) == 8 - (before + 4) // 4


def test_the_server_checks_every_move(visitor):
    before, place = FILE.read_bytes(), visitor.place
    illegal = [action for action in (-1, *range(40), 10**15) if action not in visitor.frame["legal"]]
    assert {visitor.move(action) for action in illegal} == {422}
    malformed = [b"", b"[]", b"\xff", place, place | {"action": "32"}, place | {"action": True}]
    malformed += [place | {"action": 32} | more for more in ({"bot": "random"}, {"seconds": -1}, {"seconds": 1e999})]
    assert {visitor.call("move", body) for body in malformed} == {400}
    assert visitor.call("move", place | {"action": 32}, {"Content-Type": "text/plain"}) == 415
    assert visitor.call("move", place | {"action": 32, "match": 2}) == 409
    assert visitor.call("next-match", {"match": 2, "game": "standard", "target": 200}) == 409
    assert visitor.call("next-match", {"match": 1, "game": "colver", "target": 200}) == 400
    assert visitor.call("next-match", {"match": 1, "game": "standard", "target": 7}) == 400
    assert FILE.read_bytes() == before


def test_only_the_links_own_requests_are_let_in(visitor):
    before, move, secret = FILE.read_bytes(), visitor.place | {"action": 32}, visitor.link.path.strip("/")
    assert visitor.link.hostname == "127.0.0.1" and len(secret) >= 24
    for path in ("/", "/news", f"/{secret[:-1]}/news", f"/{secret}x/", "/static/table.js", f"/x/{secret}/"):
        assert visitor.call(path, whole_path=True) == 403
    for header in ({"Host": "table.example"}, {"Origin": "http://table.example"}, {"Origin": "null"}):
        assert visitor.call("news", headers=header) == visitor.call("move", move, header) == 403
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert visitor.call("news", headers=foreign | {"Sec-Fetch-Dest": "script"}) == 403
    assert visitor.call("", headers=foreign | {"Sec-Fetch-Dest": "document"}) == 200
    assert visitor.call(f"/{secret}", whole_path=True) == 308
    for path in ("match-1.jsonl", "static/links.json", "static/..%2Fserver.py", "static/../../match-1.jsonl"):
        assert visitor.call(path) == 404
    assert visitor.call("move", b" " * 5000) == 413
    assert FILE.read_bytes() == before
    assert IS_WINDOWS or stat.S_IMODE(Path("matches/links.json").stat().st_mode) == 0o600


def test_too_many_requests_are_refused_for_a_while(visitor, monkeypatch):
    monkeypatch.setattr(guard, "REQUESTS_A_SECOND", 0)
    statuses = [visitor.call("static/line.js") for _ in range(guard.BURST + 1)]
    assert statuses[0] == 200 and statuses[-1] == visitor.move() == 429
    monkeypatch.setattr(guard, "REQUESTS_A_SECOND", 10**6)
    assert visitor.move() == 204


def test_a_stopped_table_goes_on_at_the_same_link_as_if_it_had_not_stopped():
    options = ("--rules", "target=300", "--opponents", "pretrained-v2:temperature=1", "--seed", 3, "--no-browser")
    with served("table", *options, "--out", "whole") as (link,):
        Visitor(link).play()
    with served("table", *options) as (link,):
        visitor = Visitor(link).play(12)
    with served("table", "--no-browser") as (same,):
        assert same == link
        fresh = Visitor(link).play(0)
        assert fresh.frame == visitor.frame and len(fresh.news["earlierScores"]) == fresh.frame["deal"] - 1 > 0
        visitor.play()
    assert FILE.read_text() == Path("whole/match-1.jsonl").read_text()


def test_only_finished_deals_are_reviewed_and_a_new_match_follows(visitor):
    assert visitor.review(1) == 404
    visitor.play()
    assert visitor.review(1) == 200 and str(SEED) not in visitor.heard[-1]
    same_again = {"match": 1, "game": "standard", "target": 200}
    assert visitor.call("next-match", same_again) == 204
    assert visitor.wait_for_turn() and visitor.news["match"] == 2 and visitor.call("next-match", same_again) == 409
    following = saved(FILE.with_name("match-2.jsonl"))
    assert saved().is_over and following.rules == saved().rules and following.deal.deck != saved().deals[0].deck


def test_other_rules_begin_another_match_and_keep_the_first():
    with served(*TABLE) as (link,):
        first = Visitor(link).play(3)
    with served(*TABLE, "--rules", "contree") as (link,):
        assert Visitor(link).play(0).news["match"] == 2
    with served(*TABLE, "--rules", "standard") as (link,):
        assert Visitor(link).play(0).frame == first.frame


def test_a_slow_bot_holds_up_no_request_and_a_broken_one_loses_nothing(capsys):
    Path("bot.py").write_text(MOODY_BOT)
    with served("table", "--no-browser", "--opponents", "py:bot.py:Bot", "--partner", "basic", "--seed", 1) as (link,):
        visitor = Visitor(link).play(0)
        Path("slow").touch(), Path("broken").touch()
        assert visitor.move(32) == 204 and saved().deal.actions == (32,)
        visitor.listen()
        assert visitor.frame["scene"]["toAct"] == 1 and visitor.move(32) == 409
        Path("slow").unlink()
        assert not visitor.wait_for_turn() and visitor.news["heldUp"]
        assert "holding" in capsys.readouterr().err and "holding" not in "".join(visitor.heard)
        Path("broken").unlink()
        assert visitor.call("retry", {"match": 1}) == 204
        assert visitor.wait_for_turn() and saved().deal.actions[:2] == (32, 32)
    with pytest.raises(ValueError, match="--allow-code"):
        refused("table")


def test_a_move_that_cannot_be_saved_is_not_shown(visitor):
    at, blocker = visitor.frame["at"], Path("matches/.match-1.jsonl.partial")
    blocker.mkdir()
    assert visitor.move() == 500
    assert not visitor.wait_for_turn() and visitor.frame["at"] == at
    blocker.rmdir()
    visitor.call("retry", {"match": 1})
    assert visitor.wait_for_turn() and visitor.frame["at"] == at and visitor.move() == 204


def test_a_folder_has_one_server(visitor):
    with pytest.raises(ValueError, match="Another table is serving"):
        refused(*TABLE)


def test_the_stored_links_open_and_a_proxys_name_replaces_the_hosts():
    Path("matches").mkdir()
    stored = json.loads((Path(__file__).parents[2] / "data/formats/links-v1.json").read_text())
    Path("matches/links.json").write_text(json.dumps(stored))
    with served(*TABLE, "--url", "HTTPS://Belote.example:443/") as (link,):
        assert link == f"https://belote.example/{stored['secrets'][0]}/"
        port = json.loads(Path("matches/links.json").read_text())["port"]
        visitor = Visitor(f"http://127.0.0.1:{port}/{stored['secrets'][0]}/")
        assert visitor.call("") == 403
        assert visitor.call("", headers={"Host": "belote.example", "Origin": "https://belote.example"}) == 200


def test_a_restart_keeps_the_link_or_refuses(capsys):
    with served(*TABLE, "--url", "https://belote.example/club/") as (link,):
        assert link.startswith("https://belote.example/club/")
    kept = Path("matches/links.json").read_text()
    with (
        socket.create_server(("127.0.0.1", json.loads(kept)["port"])),
        pytest.raises(OSError, match="links lead there"),
    ):
        refused(*TABLE)
    with served(*TABLE) as (same,):
        assert same == link and Path("matches/links.json").read_text() == kept
    assert "The links" not in capsys.readouterr().err
    with served(*TABLE, "--url", "", "--host", "localhost") as (moved,):
        assert "https://belote.example/club no longer work" in capsys.readouterr().err
    with served(*TABLE) as (same,):
        assert same == moved and same.startswith("http://localhost:") and Visitor(same).call("") == 200


@pytest.mark.parametrize(("version", "start"), [(1, "http://127.0.0.1:"), (2, "https://belote.example/club/")])
def test_stored_links_keep_what_they_hold(version, start, capsys):
    Path("matches").mkdir()
    shutil.copy(Path(__file__).parents[2] / f"data/formats/links-v{version}.json", "matches/links.json")
    for options in ((), (), ("--host", "127.0.0.1")):
        with served(*TABLE, *options) as (link,):
            assert link.startswith(start) and link.endswith("/sample-sample-sample-0001/")
        assert ("start again with their --host or --url" in capsys.readouterr().err) == (version == 1 and not options)


def test_a_new_port_behind_the_same_address_is_announced(capsys):
    with served(*TABLE, "--url", "https://belote.example"), socket.create_server(("127.0.0.1", 0)) as other:
        old, new = json.loads(Path("matches/links.json").read_text())["port"], other.getsockname()[1]
    with served(*TABLE, "--port", new):
        assert f"port {old} no longer works" in capsys.readouterr().err


def test_a_refusal_is_in_the_persons_language(visitor):
    french = {"Accept-Language": "fr-FR,fr;q=0.9"}
    assert visitor.call("/wrong/", headers=french, whole_path=True) == 403 and "Ce lien" in visitor.heard[-1]
    assert visitor.call("review/1/9?language=fr") == 404 and "donne terminée" in visitor.heard[-1]
    assert visitor.call("review/1/9?language=en", headers=french) == 404 and "finished deal" in visitor.heard[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--opponents", "basci"), "Did you mean 'basic'"),
        (("--partner", "oracle"), "--allow-cheating"),
        (("--host", "0.0.0.0"), "names no address"),
        (("--url", "belote.example/table"), "a scheme and a host"),
        (("--url", "https://belote.example/{table}"), "any plain path"),
        (("--url", "https://belote.example/a/../b"), "any plain path"),
    ],
)
def test_bad_options_begin_no_match(options, message):
    with pytest.raises(ValueError, match=message):
        refused("table", *options)
    assert not list(Path().rglob("*.json*"))


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="Choose another --port"):
        refused(*TABLE, "--port", taken.getsockname()[1])
