import csv
import hashlib
import io
import re

import pytest

from belote_agents import from_text, head_to_head, load_result, make, sample_deals
from belote_agents.language.replies import move_in
from belote_env import Deal, Rules, action_name, parse_action
from belote_env.game.deal import positions
from belote_env.game.rules import game_for
from text_bots import last_legal, mute, seat, spec

CARDS, TAKE, SUITS, CALLS = "7H JH AS TD", "pass H", "pass S D C", "pass 90S 90H 100H capotH coinche"
ALL_RULES = ["standard", "ffb-declarations", "colver", {"game": "contree", "no_trump": True}]


@pytest.mark.parametrize(
    ("legal", "reply", "move"),
    [
        (CARDS, "JH", "JH"),
        (CARDS, " as.\n", "AS"),
        (CARDS, "**Move:** `10♦️`", "TD"),
        (CARDS, '{"reason": "AS is risky", "move": "7h"}', "7H"),
        (CARDS, "Move: 7H? No. AS wins.\nFinal answer:\nthe Jack of Hearts, to save AS", "JH"),
        (CARDS, "As my partner has a heart, I'll play the ten of diamonds rather than AS.", "TD"),
        (CARDS, "I will play JH, since they may play AH", "JH"),
        (CARDS, "JH, because it beats 7H.", "JH"),
        (CARDS, "7H is too weak, so JH it is", "JH"),
        (CARDS, "<think>Move: AS</think>Je joue le valet de cœur.", "JH"),
        (CARDS, "My moves are 7H, JH, AS or TD. I think that ♥7 is best", "7H"),
        (CARDS, "Legal moves: 7H, JH, AS, TD.", None),
        (CARDS, "Move: KH\nIt is better than 7H.", None),
        (CARDS, "I play KH, as 7H is weak.", None),
        (CARDS, "I will not play AS.", None),
        (CARDS, "As an assistant, I'd say that it has a spade. Pass!", None),
        (CARDS, "", None),
        (TAKE, "Hearts are weak, so I pass.", "pass"),
        (TAKE, "With the jack of hearts I won't pass. I take.", "H"),
        (TAKE, "Move: H", "H"),
        (TAKE, "Move: JH", None),
        (TAKE, "Move: pass or H", None),
        (SUITS, "It's close. I take with clubs.", "C"),
        (SUITS, "I take hearts", None),
        (SUITS, "I take.", None),
        (CALLS, "Partner has hearts, so I bid 100 in hearts.", "100H"),
        (CALLS, "They will fail 80S. Coinche!", "coinche"),
        (CALLS, "move: capot ♥", "capotH"),
        (CALLS, "I bid 80H", None),
    ],
)
def test_a_move_is_read_from_free_text(legal, reply, move):
    rules = Rules.of("contree" if legal == CALLS else "standard")
    found = move_in(reply, [parse_action(name, rules) for name in legal.split()], game_for(rules))
    assert (found if found is None else action_name(found, rules)) == move


def choices(rules):
    bot, deal = make("heuristic-v1"), Deal(Deal.from_seed(5, 3).deck, rules=rules, totals=(310, 40))
    while not deal.is_over:
        deal.apply(bot.act(deal.view(deal.to_act)))
    assert deal.plays
    return [each.view(each.to_act) for each in positions(deal) if len(each.legal_actions()) > 1]


@pytest.mark.parametrize("rules", ALL_RULES)
def test_the_prompt_holds_what_the_seat_knows_and_no_hidden_card(rules):
    agent = from_text(last_legal)
    for view in choices(rules):
        prompt = agent.prompt(view)
        public = {*view.hand, *view.plays, view.turned, *(card for cards in view.shown for card in cards)} - {None}
        assert set(re.findall(r"\b[789TJQKA][SHDC]\b", prompt.partition("\n\n")[2])) == set(map(action_name, public))
        assert agent.prompt(sample_deals(view, 1, seed=0)[0].view(view.seat)) == prompt
        assert agent.act(view) == view.legal_actions()[-1]


def test_version_1_of_the_prompt_never_changes():
    prompts = []
    for view in (view for rules in ALL_RULES for view in choices(rules)):
        with pytest.raises(ValueError, match="asked 2 times"):
            from_text(lambda prompt: prompts.append(prompt) or "Hm.", retries=1, prompt_version=1).act(view)
    assert hashlib.sha256("".join(prompts).encode()).hexdigest()[:16] == "1620bb61dd57a4d4"


@pytest.mark.parametrize("bot", [seat(), spec("seat")])
def test_results_count_the_retries(bot, tmp_path):
    result = head_to_head("basic", bot, deals=1)
    plain, model = result.bots
    assert model.prompts == 2 * model.retries > 10
    assert (model.faults, plain.prompts) == ({}, 0)
    assert re.search(rf"Retries +- +{model.retries}\n", str(result))
    assert f"{model.retries} of {model.prompts} prompts" in result.conditions[0]
    assert [row["retries"] for row in csv.DictReader(io.StringIO(result.to_csv()))] == ["0", str(model.retries)]
    (tmp_path / "result.json").write_text(result.to_json())
    assert load_result(tmp_path / "result.json") == result


@pytest.mark.parametrize("bot", [mute(), spec("mute")])
def test_a_model_that_never_names_a_move_forfeits(bot):
    report = head_to_head(bot, "basic", deals=1).bots[0]
    assert (report.faults, report.prompts, report.retries) == ({"illegal": 2}, 8, 6)
    assert "No idea." in report.fault_examples[0]


def test_results_name_the_prompt():
    assert head_to_head(from_text(last_legal), "basic", deals=1).a == "last_legal (prompt 1)"


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="function from a prompt"):
        from_text("gpt")
    with pytest.raises(ValueError, match="version must be a whole number from 1 to 1"):
        from_text(last_legal, prompt_version=2)
    with pytest.raises(ValueError, match="must return the reply as text"):
        from_text(lambda _: {"text": "pass"}).act(Deal.from_seed(0).view(0))
