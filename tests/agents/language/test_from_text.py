import csv
import hashlib
import io
import re
from pathlib import Path

import pytest

from belote_agents import from_text, head_to_head, load_result, make, sample_deals
from belote_agents.language.replies import move_in
from belote_env import Deal, Rules, action_name, parse_action
from belote_env.game.deal import positions
from belote_env.game.rules import game_for
from page_samples import command
from text_bots import Caller, last_legal, mute, seat, served, spec

CARDS, TAKE, SUITS, CALLS = "7H JH AS TD", "pass H", "pass S D C", "pass 90S 90H 100H capotH coinche"
ALL_RULES = ["standard", "ffb-declarations", "colver", {"game": "contree", "no_trump": True}]


@pytest.mark.parametrize(
    ("legal", "reply", "move"),
    [
        (CARDS, "JH", "JH"),
        (CARDS, " as.\n", "AS"),
        (CARDS, "**Move:** `10♦️`", "TD"),
        (CARDS, '{"reason": "My first choice: AS. <b>Risky</b>", "move": "7h"}', "7H"),
        (CARDS, '```json\n{"Move": "jack of hearts"}\n```', "JH"),
        (CARDS, "AS is risky. Move: 7H.", "7H"),
        (CARDS, "Legal moves: 7H, JH.\nAnswer: it depends on AS.\n### Final move:\nle valet de cœur", "JH"),
        (CARDS, "Move: JH\nYes, that is right.\nMove: J♥", "JH"),
        (CARDS, "If I play JH, I waste it. So $\\boxed{7H}$.", "7H"),
        (CARDS, "Move: \\boxed{\\text{TD}}", "TD"),
        (CARDS, "<think>Move: AS</think>Move: JH", "JH"),
        (CARDS, "Move: AS\n</thinking>\nJH", "JH"),
        (CARDS, "<think>One option is this.\nMove: AS", None),
        (CARDS, "<reasoning>\nMove: AS\n</reasoning>", None),
        (CARDS, "<|channel|>analysis<|message|>Hm.\nMove: AS", None),
        (CARDS, "[THINK]Hm. \\boxed{AS}", None),
        (CARDS, "Move: 7H\nNo, wait.\nMove: JH", None),
        (CARDS, "Move: 2H\nMove: JH", None),
        (CARDS, "Answer: JH\nMove: 7H", None),
        (CARDS, "\\boxed{JH}\nMove: 7H", None),
        (CARDS, '{"move": "7H", "move": "JH"}', None),
        (CARDS, '{"move": ["7H", "JH"]}', None),
        (CARDS, '{"reasoning": "Move: JH"}', None),
        (CARDS, "Move: JH\nOn second thoughts, no.", None),
        (CARDS, "\\boxed{JH} would be a blunder", None),
        (CARDS, "Move: not \\boxed{JH}", None),
        (CARDS, "Move: 7H or JH", None),
        (CARDS, "Move: JH?", None),
        (CARDS, "Move: ~~JH~~", None),
        (CARDS, "Move: a spade", None),
        (CARDS, "The worst move: JH", None),
        (CARDS, "JH, because it beats 7H.", None),
        (CARDS, "Le 7 de cœur plutôt que le valet de cœur.", None),
        (CARDS, "I could play JH.\nMove: KH", None),
        (CARDS, "", None),
        (TAKE, "Move: H", "H"),
        (TAKE, "Move: I pass", "pass"),
        (TAKE, "I don't want to take hearts.", None),
        (TAKE, "Je ne prends pas à cœur.", None),
        (TAKE, "Move: JH", None),
        (SUITS, "Move: clubs", "C"),
        (SUITS, "Move: hearts", None),
        (CALLS, "Move: 100 in hearts", "100H"),
        (CALLS, "move: capot ♥", "capotH"),
        (CALLS, "Coinche!", "coinche"),
        (CALLS, "I could pass, but this hand is huge.\nMove: 170H", None),
    ],
)
def test_a_move_is_read_only_where_it_is_beyond_doubt(legal, reply, move):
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


def test_results_name_the_prompt_and_the_reader():
    assert head_to_head(from_text(last_legal), "basic", deals=1).a == "last_legal (prompt 1, reader 2)"
    assert "read by reader 2" in head_to_head(spec("seat"), "basic", deals=1).to_json()


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda answers: Path("service").write_text(str(answers))


def test_an_outage_stops_a_contest_which_resumes_to_the_same_result(service):
    service(10**6)
    whole = head_to_head(served(), "basic", deals=6, checkpoint="whole")
    service(10**6 - int(Path("service").read_text()) - 1)
    with pytest.raises(
        ValueError, match=r"unreliable .* could not answer on deck 5: RuntimeError: the service is down"
    ):
        head_to_head(served(), "basic", deals=6, checkpoint="kept")
    assert Path("kept").exists()
    service(10**6)
    assert head_to_head(served(), "basic", deals=6, checkpoint="kept").margin == whole.margin


@pytest.mark.parametrize("bot", [spec("served"), spec("Caller"), Caller])
@pytest.mark.parametrize("role", ["b", "partner"])
def test_no_kind_of_bot_forfeits_for_an_outage(bot, role, service):
    service(3)
    with pytest.raises(ValueError, match=r"The contest stopped.*the service is down"):
        head_to_head(**{"a": "basic", "b": "random", role: bot}, deals=2, until="decided")


def test_the_advice_after_an_outage_can_be_followed(service):
    contest = "arena", spec("served"), "basic", "--deals", 1, "--out", "result.json", "--record", "games.jsonl"
    service(3)
    with pytest.raises(ValueError, match="--resume"):
        command(*contest)
    service(10**6)
    command(*contest, "--resume")
    assert not load_result("result.json").bots[0].faults


@pytest.mark.slow
@pytest.mark.parametrize("answers", [0, 100])
def test_a_service_that_hangs_stops_the_contest_too(answers, service):
    service(answers)
    Path("hangs").touch()
    with pytest.raises(ValueError, match="no reply from its model within 1 seconds"):
        head_to_head(spec("served"), "basic", deals=10, timeout=1)


def test_a_model_whose_process_dies_stops_the_contest(service):
    service(100)
    Path("dies").touch()
    with pytest.raises(ValueError, match="exited while its model was being asked"):
        head_to_head(spec("served"), "basic", deals=10)


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="function from a prompt"):
        from_text("gpt")
    with pytest.raises(ValueError, match="version must be a whole number from 1 to 1"):
        from_text(last_legal, prompt_version=2)
    with pytest.raises(ValueError, match="must return the reply as text"):
        from_text(lambda _: {"text": "pass"}).act(Deal.from_seed(0).view(0))
