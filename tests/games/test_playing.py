"""Environments, bots, contests and files, in the games beside the plain classic one."""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import belote_agents
import belote_env
import belote_env.openspiel
from belote_agents import head_to_head, load_result, make
from belote_agents.baselines.kernels import baseline_action
from belote_agents.outside.protocol import describe
from belote_agents.values.solved import solved_values
from belote_env import BatchEnv, Deal, Encoding, Match, action_name, read_records, record_arrays, write_records
from belote_env.game.deal import positions
from belote_env.rendering import picture, svg
from sample_games import TRUMPLESS, contree_deck, played_at_random, random_actions, replayed
from sample_policies import small_policy

each_game = pytest.mark.parametrize("rules", [TRUMPLESS, "ffb-declarations"], ids=["contree", "declarations"])
SAMPLES = Path(__file__).parents[1] / "data" / "formats"


@each_game
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_libraries_own_checks_pass(rules):
    api_test(belote_env.env(rules))
    seed_test(lambda: belote_env.env(rules, "match", encoding="history", suit_order="sorted"))
    check_env(gymnasium.make("BeloteSeat-v0", rules=rules, on_illegal="forfeit").unwrapped)
    pyspiel.random_sim_test(belote_env.openspiel.state_of(Deal.from_seed(0, rules=rules)).get_game(), 3, False, False)


@each_game
def test_a_batch_and_a_seat_show_what_the_views_do(rules):
    batch, rng = BatchEnv(8, seed=1, rules=rules, suit_order="sorted"), np.random.default_rng(0)
    seat = gymnasium.make("BeloteSeat-v0", rules=rules, suit_order="sorted", on_illegal="raise").unwrapped
    step, (seen, info) = batch.reset(), seat.reset(seed=1)
    for _ in range(60):
        np.testing.assert_array_equal(
            np.hstack(batch.views().encode(batch.encoding)), np.hstack([step.observation, step.action_mask])
        )
        np.testing.assert_array_equal(seen, seat._games.view(0).observation(batch.encoding))
        step = batch.step(random_actions(step.action_mask, rng))
        seen, _, ended, _, info = seat.step(random_actions(info["action_mask"], rng))
        seen, info = seat.reset() if ended else (seen, info)


def test_a_forfeit_costs_the_worst_that_the_scoring_allows():
    for rules, worst in (("contree", 2020), ("colver", 1022), ({**TRUMPLESS, "scoring": "bids"}, 1000)):
        env = belote_env.env(rules, on_illegal="forfeit")
        env.reset(seed=0)
        env.step("coinche")
        assert env.rewards["player_0"] == pytest.approx(-worst / 162)


@each_game
@pytest.mark.parametrize(
    "name", ["basic", "heuristic", "pretrained", "pimc:worlds=2", "ismcts:iterations=40", "expert:worlds=130"]
)
def test_a_bare_name_plays_the_game_of_the_view_and_sees_no_hidden_card(rules, name):
    bot, rng = make(name, seed=1), np.random.default_rng(0)
    for slot in range(3):
        for position in list(positions(played_at_random(Deal.from_seed(2, slot, rules=rules), rng)))[slot:-1:5]:
            view = position.view(position.to_act)
            assert bot.act(view) in view.legal_actions()
            if name in ("basic", "heuristic"):  # These are run on the whole record inside compiled code.
                assert baseline_action(position._state, bot.kind, 0) == bot.act(view)


def call_of(bot, hand, actions=""):
    view = belote_env.View.from_history(hand, seat=len(actions.split()) % 4, actions=actions, rules="contree")
    return action_name(make(bot).act(view), "contree")


def test_heuristic_values_its_hand_supports_its_partner_and_coinches():
    assert call_of("heuristic", "7S 8S 7H 8H 7D 8D 7C 8C") == "pass"
    assert call_of("heuristic", "JH 8H 7H AS 7S 8D 7D 7C") == "80H"
    assert call_of("heuristic", "JH 9H AH 7H AS TS AD 7C") == "120H"
    assert call_of("heuristic", "JH TH AS AD 7D 8D 7C 8C", "80H pass") == "120H"
    assert call_of("heuristic", "7H 8S 7S 7D 8D 9D 7C 8C", "80H pass") == "pass"
    assert call_of("heuristic", "JH 9H AH AS 7S AD 7D 7C", "130H") == "coinche"


def test_the_contree_ladder_is_in_order_and_frozen():
    result = belote_agents.run_suite(["heuristic", "random"], suite="contree-v1", deals=300)
    margins = {(score.a, score.b): score for score in result.scores}
    assert margins["heuristic", "basic-v1"].ci95[0] > 0 > margins["random", "basic-v1"].ci95[1]
    assert round(600 * margins["heuristic", "basic-v1"].margin) == 57540


def test_search_plays_for_the_contract_and_not_for_card_points():
    deal = played_at_random(Deal.from_seed(4, rules="contree"), np.random.default_rng(3), 0)
    for bids in ("80H pass pass pass", "160H coinche pass pass pass"):
        position = replayed(deal.deck, 3, "contree", bids.split())
        best = solved_values(position._states)[0].max()
        for card in belote_agents.best_line(position):
            position.apply(card)
        assert best == position.scores[0] - position.scores[1]


def test_the_oracle_bids_the_capot_that_it_sees():
    deck = contree_deck(*(" ".join(rank + suit for rank in "789TJQKA") for suit in "SHDC"))
    deal = replayed(deck, 3, "contree", ["80D", "90H", "160C", "pass"])
    assert action_name(make("oracle", allow_cheating=True).act_with_open_cards(deal), "contree") == "capotS"


def test_a_result_reports_the_bids_and_its_rows_agree(tmp_path):
    result = head_to_head("heuristic", "basic", deals=200, rules="contree", keep_games=True)
    ours = [row for row in belote_agents.play_rows(result) if row["role"] == "taker"]
    report = result.bots[0]
    assert (report.contracts, report.mean_value) == (len(ours), pytest.approx(np.mean([row["value"] for row in ours])))
    theirs = [row["doubled"] > 0 for row in belote_agents.play_rows(result) if row["role"] == "defender"]
    assert result.bots[1].coinched_rate == pytest.approx(np.mean(theirs)) and "Coinched" in str(result)
    (tmp_path / "r.json").write_text(result.to_json())
    assert load_result(tmp_path / "r.json") == result
    assert "mean_value" not in head_to_head("basic", "random", deals=2).to_json()


def test_a_policy_is_refused_in_another_game(tmp_path):
    small_policy().save(path := tmp_path / "classic.safetensors")
    reason, view = "learned the game classic, and cannot play contree", Deal.from_seed(0, rules="contree").view(0)
    for attempt in (
        lambda: make(path).act(view),
        lambda: make("pretrained-v1").act(view),
        lambda: head_to_head("expert-v1", "basic", deals=2, rules="contree"),
        lambda: gymnasium.make("BeloteSeat-v0", rules="contree", opponents=path),
    ):
        with pytest.raises(ValueError, match=reason):
            attempt()
    assert head_to_head(path, "basic", deals=4, rules="ffb-declarations").bots[0].faults == {}
    with pytest.raises(ValueError, match="is for the game contree"):
        Deal.from_seed(0).view(0).observation(Encoding(game="contree"))


def test_a_function_scores_the_actions_of_the_game_that_it_is_in():
    highest = belote_agents.from_function(lambda _, masks: np.cumsum(masks, axis=1), Encoding("compact", "sorted"))
    assert head_to_head(highest, "basic", deals=4, rules="contree").bots[0].mean_value == 250


@each_game
def test_records_arrays_and_pictures(rules, tmp_path):
    match, rng = Match(1, rules), np.random.default_rng(0)
    for _ in range(3):
        played_at_random(match.deal, rng)
    write_records(tmp_path / "games.jsonl", [match])
    (record,) = read_records(tmp_path / "games.jsonl")
    arrays, first = record_arrays([record]), next(positions(match.deals[0]))
    assert record.deals == match.deals and arrays["action"].tolist() == [
        a for deal in match.deals for a in deal.actions
    ]
    np.testing.assert_array_equal(arrays["observation"][0], first.view(first.to_act).observation())
    stages = list(positions(max(match.deals, key=lambda deal: len(deal.actions))))[:16]
    assert len({svg(stage.view(0)) for stage in stages}) == 16 and picture(stages[-1]).shape == (608, 896, 3)


def test_stored_games_and_results_open():
    games = [record.game.rules.to_json() for record in read_records(SAMPLES / "games-v1-variants.jsonl")]
    assert games == [TRUMPLESS, "ffb-declarations"]
    assert load_result(SAMPLES / "result-contree-v1.json").bots[0].mean_value > 80


@each_game
def test_outside_bots_are_told_all_that_is_public(rules, tmp_path):
    view = played_at_random(Deal.from_seed(1, rules=rules), np.random.default_rng(1), 6).view(0)
    told = json.loads(json.dumps(describe(view)))
    added = {"announced", "shown", "declared"} if view.rules.declarations else {"contract", "belote_callers"}
    assert told.keys() - describe(Deal.from_seed(1).view(0)).keys() == added
    (tmp_path / "last.py").write_text(
        "import json, sys\n"
        "class Bot:\n    def act(self, view): return view.legal_actions()[-1]\n"
        "for line in sys.stdin if __name__ == '__main__' else ():\n"
        "    asked = json.loads(line)\n"
        "    if asked['type'] != 'new_game':\n"
        "        reply = {'version': 1, 'id': asked.get('id'), 'action': asked.get('legal', [0])[-1]}\n"
        "        print(json.dumps(reply), flush=True)\n"
    )
    result = head_to_head(
        f'cmd:"{sys.executable}" "{tmp_path}/last.py"', f"py:{tmp_path}/last.py:Bot", deals=2, rules=rules
    )
    assert result.margin == 0 and [bot.faults for bot in result.bots] == [{}, {}]


@each_game
def test_advice_ranks_every_legal_action(rules):
    deal = Deal.from_seed(3, rules=rules)
    for view in (deal.view(deal.to_act), played_at_random(deal, np.random.default_rng(2), 5).view(deal.to_act)):
        advice = belote_agents.advise(view, worlds=20)
        assert sorted(row.action for row in advice) == view.legal_actions()
        assert all(belote_env.parse_action(row.name, rules) == row.action for row in advice)
