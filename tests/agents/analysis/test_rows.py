import pandas as pd
import pytest

from belote_agents import decision_rows, head_to_head, load_result, play_rows, tournament
from belote_env import Deal, GameRecord, record_arrays


class Clumsy:
    def act(self, view):
        return 32 if view.turned % 3 == 0 and len(view.plays) > 8 else view.legal_actions()[-1]


@pytest.mark.parametrize("bot", ["heuristic", Clumsy])
def test_rows_and_kept_margins_add_up_to_the_result(bot, tmp_path):
    path = tmp_path / "games.jsonl"
    result = head_to_head(bot, "basic", deals=60, keep_games=True, keep_margins=True, record=path)
    plays = pd.DataFrame(play_rows(result))
    assert play_rows(path) == play_rows(result) and set(plays.opponent) == {"basic"}
    assert plays.groupby("deck", sort=False).margin.mean().tolist() == list(result.margins)
    assert plays.groupby("deck_number").margin.mean().tolist() == list(result.margins)
    assert set(plays.deck) == set(record_arrays(path)["deck"]) == {row["deck"] for row in decision_rows([path])}
    assert plays.margin.mean() == pytest.approx(result.margin)
    assert (plays.outcome == "forfeit").sum() == sum(result.bots[0].faults.values())
    assert result.for_opponent().margins == tuple(-margin for margin in result.margins)
    (tmp_path / "r.json").write_text(result.to_json())
    assert load_result(tmp_path / "r.json") == result


def test_decisions_and_their_costs_agree_with_the_arenas_counts():
    result = head_to_head("heuristic", "basic", deals=4, keep_games=True, solver_loss=True)
    rows, report = pd.DataFrame(decision_rows(result, cost=True)).query("bot == 'heuristic'"), result.bots[0]
    assert len(rows) == report.decisions and rows.cost[rows.phase == "bidding"].isna().all()
    assert rows.cost.sum() == pytest.approx(
        report.points_lost_per_deal * report.deals_played * (1 - report.thrown_in_rate)
    )
    assert "cost" not in decision_rows(result)[0]


def test_every_pairing_and_every_deal_of_a_match_has_its_rows():
    league = tournament(["random", "heuristic"], deals=3, keep_games=True, keep_margins=True)
    assert len(play_rows(league)) == 18 and all(len(score.margins) == 3 for score in league.scores)
    matches = head_to_head("random", "basic", matches=1, keep_games=True)
    assert len(play_rows(matches)) == matches.bots[0].deals_played


def test_any_record_gives_a_row_and_a_result_without_games_says_so():
    (row,) = play_rows([GameRecord(Deal.from_seed(1), info={"half": "x", "forfeit": 3, "deck": [1]})])
    assert (row["outcome"], row["margin"], row["bot"], row["deck_number"]) == ("unfinished", None, None, None)
    with pytest.raises(ValueError, match="keep_games=True"):
        play_rows(head_to_head("basic", "basic", deals=2))
