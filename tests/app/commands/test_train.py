import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

from belote_app.cli import main
from belote_app.commands.training_options import gather_settings, numbers, weighted
from belote_env import Rules
from belote_training.run.folder import RunFolder
from belote_training.run.settings import rules_of
from tiny_runs import TINY, before_iteration


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `belote-env` in a folder that holds tiny.toml, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    settings = {name: TINY[name] for name in ("threads", "network", "warm_start", "ppo")} | {"learner": "native"}
    settings |= {"steps": 200, "evaluation": {"count": 1, "deals": 4, "final_deals": 8}}
    Path("tiny.toml").write_text(tomli_w.dumps(settings))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["belote-env", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_train_ends_with_each_baselines_margin_and_interval(command):
    status, output, _ = command("train --config tiny.toml --learner SB3 --seed 1 --out run")
    assert status == 0 and Path("run/policy.safetensors").is_file()
    margins = json.loads(Path("run/result.json").read_text())["margins"]
    assert {"basic", "heuristic"} <= margins.keys()
    for name, found in margins.items():
        figures = re.search(rf"against {name} +(\S+) points a deal, 95% interval (\S+) to (\S+), over 8 unseen", output)
        assert list(map(float, figures.groups())) == pytest.approx([found["margin"], *found["ci95"]], abs=0.051)


def test_flags_win_over_the_file_and_are_saved_with_the_run(command):
    status, output, _ = command(
        "train --config tiny.toml --steps 100 --learn play --fixed basic --episode match --rules ffb --teacher basic "
        "--set rules.target=300 --set ppo.clip=0.1 --opponent basic@3 --opponent self --partner heuristic "
        "--network residual --hidden 8,8,8 --json --quiet"
    )
    assert status == 0 and Path(json.loads(output)["policy"]) == Path("runs/train-1/policy.safetensors")
    config = RunFolder("runs/train-1").read_config()
    assert (config.steps, config.learn, config.fixed, config.episode) == (100, "play", "basic", "match")
    assert (config.game_rules.tie, config.game_rules.target, config.warm_start.teacher) == ("litige", 300, "basic")
    assert (config.opponents, config.partners) == ({"basic": 3, "self": 1}, {"heuristic": 1})
    assert (config.network.kind, config.network.hidden) == ("residual", [8, 8, 8])
    assert (config.ppo.clip, config.ppo.games) == (0.1, TINY["ppo"]["games"])


def test_ctrl_c_says_how_to_resume(command):
    with before_iteration(0, lambda _: signal.raise_signal(signal.SIGINT)):
        status, _, errors = command("train --config tiny.toml --out run")
    assert status == 130 and "--out run --resume" in errors
    assert command("train --out run --resume")[0] == 0 and Path("run/result.json").exists()


def test_several_seeds_report_their_spread(command):
    report = json.loads(command("train --config tiny.toml --seeds 1-2 --out runs --json")[1])
    margins = [report["seeds"][seed]["margins"]["basic"]["margin"] for seed in "12"]
    assert report["spread"]["basic"]["mean"] == pytest.approx(sum(margins) / 2)
    output = command("train --seeds 1,2 --out runs --resume")[1]
    assert f"standard deviation {report['spread']['basic']['deviation']:.1f}" in output
    assert "--seeds" in command("train --out runs --resume")[2]
    assert command("report runs")[0] == 0 and "2 training runs" in Path("report.html").read_text(encoding="utf-8")


def test_exploit_reports_the_better_lower_bound(command):
    line = "exploit random --config tiny.toml --set evaluation.final_deals=200 --search-deals 8 --json"
    report = json.loads(command(line)[1])
    assert (report["deals"], report["search"]["deals"]) == (200, 8)
    assert report["search"]["margin"] > report["ci95"][1]
    assert report["lower_bound"] == max(0, report["ci95"][0], report["search"]["ci95"][0])
    assert RunFolder("runs/exploit-1").read_config().opponents == {"random": 1}
    assert json.loads(command(f"{line} --out runs/exploit-1 --resume")[1])["search"] == report["search"]
    assert "no clear way to exploit heuristic" in command("exploit heuristic --config tiny.toml --search-deals 0")[1]


def test_exploit_trains_alone_against_what_the_search_cannot_model(command):
    assert "The search models one bot" in command("exploit team:basic,heuristic --config tiny.toml")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --set ppo.clips=1", "Did you mean 'clip'"),
        ("train --set clip", "KEY=VALUE"),
        ("train --seed 1 --set seed=2", "given twice"),
        ("train --seed 1 --set seed.x=2", "not a table"),
        ("train --minutes 1 --steps 5", "not both"),
        ("train --seed 1 --seeds 1,2", "not both"),
        ("train --seeds 1,1", "different seeds"),
        ("train --seeds one", "whole numbers"),
        ("train --seeds 3-1", "Cannot read '3-1'"),
        ("train --hidden 1,024", "one number or several"),
        ("train --hidden 100000,100000,100000", "network.hidden"),
        ("train --threads 99999999999", "threads"),
        ("train --set iteration.horizon=1e12", "iteration.horizon"),
        ("train --learner native --set network.critic_hidden=[1e6,1e6]", "network.critic_hidden"),
        ("train --config missing.toml", "missing.toml"),
        ("train --opponent basic@-1", "opponents.basic"),
        ("train --opponent oracle", "Training and advice cannot use it"),
        ("train --fixed basic", "Add --learn"),
        ("train --teacher basic --start-from pretrained", "not both"),
        ("train --rules ffb,targt=500", "Did you mean 'target'"),
        ("train --resume", "--out"),
        ("train --out . --minutes 1", "not an empty folder"),
        ("exploit heuristik", "Did you mean 'heuristic'"),
        ("exploit self", "not a frozen agent"),
    ],
)
def test_a_mistake_gets_one_line_and_creates_nothing(command, line, message):
    status, output, errors = command(line)
    assert (status, output, errors.count("\n")) == (1, "", 1) and message in errors
    assert [path.name for path in Path().iterdir()] == ["tiny.toml"]


def test_settings_and_weights_are_read_as_people_write_them():
    assert weighted(["pimc:worlds=20@0.5", "me@home/policy", "basic", "basic@2"]) == {
        "pimc:worlds=20": 0.5,
        "me@home/policy": 1,
        "basic": 3,
    }
    settings = gather_settings(None, {}, ["fixed = basic", "network.hidden=[8, 8]", "rules.must_undertrump=False"])
    assert (settings["fixed"], settings["network"]) == ("basic", {"hidden": [8, 8]})
    assert rules_of(settings) == Rules(must_undertrump=False)
    settings = gather_settings(None, {"rules": "tie=litige,target=500"}, ["rules.belote_called=true"])
    assert rules_of(settings) == Rules(tie="litige", target=500, belote_called=True)


@pytest.mark.parametrize("arguments", [["train"], ["exploit", "basic"]])
def test_without_torch_the_install_command_is_named(arguments, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from belote_app.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and 'pip install ".[train]"' in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("flags", "learner"),
    [("", "iteration"), ("--teacher basic", "iteration"), ("--teacher basic --learner native", "native")],
)
def test_a_teacher_or_widths_change_neither_the_learner_nor_the_network(command, flags, learner):
    sizes = "--hidden 8,8,8 --set evaluation.count=1 --set evaluation.deals=2 --set evaluation.final_deals=2"
    assert command(f"train --steps 1 --threads 1 --out run {sizes} {flags}")[0] == 0
    config = RunFolder("run").read_config()
    assert (config.learner, config.teacher) == (learner, "basic" if flags else "heuristic")
    assert config.network.kind == ("suits" if learner == "iteration" else "mlp")


def test_a_report_never_replaces_a_file_of_its_run(command):
    command("train --config tiny.toml --out run")
    policy = Path("run/policy.safetensors").read_bytes()
    assert "is an input" in command("report run --out run/policy.safetensors --overwrite")[2]
    assert Path("run/policy.safetensors").read_bytes() == policy
    assert [command("report run --out run/page.html --overwrite")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("network.hidden=128,128", {"network": {"hidden": [128, 128]}}),
        (
            "evaluation.opponents=[basic,pimc:worlds=9,ms=5]",
            {"evaluation": {"opponents": ["basic", "pimc:worlds=9,ms=5"]}},
        ),
        ("iteration.learning_rate=.001", {"iteration": {"learning_rate": 0.001}}),
        ("steps=1,500", {"steps": 1500}),
        ("minutes=1,500", {"minutes": "1,500"}),  # Left for the settings to refuse.
    ],
)
def test_settings_as_people_type_them(typed, meant):
    assert gather_settings(None, {}, [typed]) == meant


@pytest.mark.parametrize("typed", ["2x256", "1 024", "1,024"])
def test_doubtful_widths_are_refused(typed):
    with pytest.raises(ValueError, match="--hidden"):
        numbers("--hidden", typed)


def test_the_rules_flag_changes_only_what_it_names(tmp_path):
    (tmp_path / "ffb.toml").write_text('rules = "ffb"')
    rules = rules_of(gather_settings(tmp_path / "ffb.toml", {"rules": "target=500"}, None))
    assert (rules.tie, rules.target) == ("litige", 500)
    assert rules_of(gather_settings(None, {}, ["rules=target=1000,ffb"])) == Rules.of("ffb")
    assert rules_of(gather_settings(None, {}, ["rules.belote-called=yes"])) == Rules(belote_called=True)
