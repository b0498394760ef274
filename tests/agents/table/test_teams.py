import shutil
from pathlib import Path

import gymnasium
import pytest

from arena_bots import Highest, spec
from belote_agents import advise, head_to_head, make, remove_luck, run_suite, split_margin, team
from belote_agents.arena.tournament_file import read_tournament
from belote_agents.networks.pretrained import shipped_file
from belote_agents.registry.contents import file_hashes
from belote_agents.registry.specs import members_of, runs_code
from belote_env import Deal
from belote_env.game.deal import positions
from belote_training import train
from page_samples import command


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def holders(deal, side, bots):
    """For each seat of a side, the bots that would have made all its moves."""
    found = {side: set(bots), side + 2: set(bots)}
    for position, action in zip(positions(deal), deal.actions, strict=False):
        for name in found.get(position.to_act, set()).copy():
            if bots[name].act(position.view(position.to_act)) != action:
                found[position.to_act].remove(name)
    return list(found.values())


@pytest.mark.parametrize(
    "bot",
    [
        "team:heuristic,pretrained-v2",
        team("heuristic", "pretrained-v2"),
        team(make("heuristic"), lambda seed: make("pretrained-v2")),
        make("team:heuristic,pretrained-v2"),
        lambda seed: team("heuristic", "pretrained-v2"),
    ],
)
def test_the_first_member_holds_the_lower_seat_of_either_side(bot):
    bots = {name: make(name) for name in ("heuristic", "pretrained-v2")}
    games = head_to_head(bot, "basic", deals=6, keep_games=True).games
    seats = [holders(game.deals[0], game.info["half"], bots) for game in games]
    assert [set.intersection(*each) for each in zip(*seats, strict=True)] == [{"heuristic"}, {"pretrained-v2"}]


def test_a_team_of_one_bot_is_that_bot():
    result = head_to_head(team("heuristic", "heuristic"), "heuristic", deals=20)
    assert (result.margin, result.ci95, result.bots[0].spec) == (0, (0, 0), "team:heuristic-v1,heuristic-v1")


@pytest.mark.parametrize(
    ("text", "members"),
    [
        (" Team: basic , heuristic ", ["basic", "heuristic"]),
        ("team:pimc:worlds=2,ms=5,expert:worlds=9,ms=3", ["pimc:worlds=2,ms=5", "expert:worlds=9,ms=3"]),
        ("team:pimc:worlds=1,000,basic", ["pimc:worlds=1,000", "basic"]),
        ("team:basic+pimc,heuristic+basic", ["basic+pimc", "heuristic+basic"]),
        ("team:basic,lr=1,wide.safetensors", ["basic", "lr=1,wide.safetensors"]),
        ("team:lr=1,wide.safetensors,basic", ["lr=1,wide.safetensors", "basic"]),
        ("team:cmd:node bot.js,basic", ["cmd:node bot.js", "basic"]),
    ],
)
def test_a_spec_is_cut_at_the_comma_between_its_bots(text, members):
    Path("lr=1,wide.safetensors").touch()
    assert members_of(text) == members


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("team:basic", "two bots with a comma"),
        ("team:basic,", "two bots with a comma"),
        ("team:basic,basic,basic", "two bots with a comma"),
        ("team(basic,heuristic)", "written team:A,B"),
        ("team.onnx", "no policy file"),
        ("basic+team:basic,random", "half of a pair"),
        ("team:basic,heuristik", "Did you mean 'heuristic'"),
        ("team:basic,oracle", "cheats"),
    ],
)
def test_a_bad_spec_names_its_cause(text, message):
    for use in (make, lambda bot: head_to_head(bot, "basic", deals=1)):
        with pytest.raises(ValueError, match=message):
            use(text)


def test_a_member_that_cheats_marks_the_team():
    result = head_to_head(team("basic", "oracle"), "basic", deals=1, allow_cheating=True)
    assert result.a == "team:basic,oracle (cheating)"
    built = head_to_head(
        lambda seed: make("team:basic,oracle", allow_cheating=True), "basic", deals=1, allow_cheating=True
    )
    assert (built.margin, built.bots[0].faults) == (result.margin, {})


def test_code_and_files_are_found_inside_a_team():
    Path("league").mkdir()
    shutil.copy(shipped_file("pretrained-small-v1"), "league/mine.safetensors")
    assert list(file_hashes("team:basic,league/mine.safetensors")) == ["league/mine.safetensors"]
    assert runs_code("team:basic,basic+cmd:node bot.js")
    Path("league/a.toml").write_text('bots = ["team:mine.safetensors,basic"]')
    assert [*read_tournament(Path("league/a.toml"), allow_code=False)["bots"].values()] == [
        "team:league/mine.safetensors,basic"
    ]
    Path("b.toml").write_text('bots = ["team:basic,py:bot.py:Bot"]')
    with pytest.raises(ValueError, match="runs outside code"):
        read_tournament(Path("b.toml"), allow_code=False)


def test_an_outside_member_plays_as_the_same_class_does_in_workers():
    inside = head_to_head(team("basic", Highest), "heuristic", deals=4)
    outside = head_to_head(team("basic", spec("Highest")), "heuristic", deals=4, workers=2)
    assert inside.margin == outside.margin != head_to_head("basic", "heuristic", deals=4).margin


def test_luck_is_removed_against_a_team_as_its_members_played():
    head_to_head(Highest, "team:basic,heuristic", deals=4, record="games.jsonl")
    assert remove_luck("games.jsonl", "Highest", others="team:basic,heuristic").decks == 4
    with pytest.raises(ValueError, match="would not"):
        remove_luck("games.jsonl", "Highest", others="team:heuristic,basic")
    with pytest.raises(ValueError, match="black box"):
        head_to_head(Highest, lambda seed: team("basic", "heuristic"), deals=4, remove_luck=True)


def test_a_teams_margin_splits_into_its_members_bids_and_cards():
    split = split_margin("team:heuristic+basic,basic", "basic", deals=40)
    assert split.bidding.value == split.total.value != 0 and split.card_play.ci95 == (0, 0)


def test_a_team_opposes_a_learner_and_advises():
    def first_rewards(opponents):
        env, found = gymnasium.make("BeloteSeat-v0", opponents=opponents), []
        for seed in range(12):
            env.reset(seed=seed)
            while not (step := env.step(env.unwrapped.action_masks().argmax()))[2]:
                pass
            found.append(step[1])
        return found

    mixed = first_rewards("team:basic,heuristic")
    assert mixed == first_rewards(team("basic", "heuristic"))
    assert first_rewards("basic") != mixed != first_rewards("heuristic")
    view = (deal := Deal.from_seed(3)).view(deal.to_act)
    advice = [str(advise(view, adviser=bot, worlds=40)) for bot in ("team:basic,basic", "basic", "team:basic,random")]
    assert advice[0] == advice[1] != advice[2]


def test_a_team_cannot_stand_for_the_half_that_a_policy_does_not_learn():
    with pytest.raises(ValueError, match="not the team"):
        train("run", {"learn": "bidding", "fixed": "team:basic,heuristic", "steps": 100})
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "use",
    [
        lambda bot: head_to_head(bot, "basic", partner="basic", deals=1),
        lambda bot: head_to_head("heuristic", "basic", partner=bot, deals=1),
        lambda bot: gymnasium.make("BeloteSeat-v0", partner=bot),
        lambda bot: command("play", "--partner", bot),
    ],
)
def test_a_team_is_refused_where_half_of_it_would_never_play(use):
    with pytest.raises(ValueError, match="holds one seat"):
        use("team:heuristic,random")


def test_a_suite_says_who_played_for_a_team_beside_the_stranger():
    result = run_suite("team:heuristic,basic", suite="classic-v2", deals=1)
    assert "Beside the stranger, only heuristic plays for team:heuristic,basic." in result.conditions


def test_records_name_a_team_so_that_it_is_not_taken_for_another():
    games = head_to_head("team:heuristic,random", "basic", deals=4, keep_games=True).games
    assert remove_luck(games, "basic").others == ("team:heuristic,random",)
    games = head_to_head("team:heuristic,random", "basic", player="basic", deals=1, keep_games=True).games
    assert games[0].players[0] == "(team:heuristic,random)+basic"
