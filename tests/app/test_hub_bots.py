"""A person's opponent from the Hub stays the same bot, although its branch moves."""

import pytest

from belote_agents.networks.pretrained import shipped_file
from belote_app.playing.bots import BotChoices, new_record
from belote_app.study.plan import Study, new_plan
from belote_env import GameRecord, Match, Rules
from local_hub import local_hub  # noqa: F401

FILE = "hf://ada/belote/policy.safetensors"
MAIN = f"{FILE}@main"


@pytest.fixture
def commit(hub):
    return hub.push({"policy.safetensors": shipped_file("pretrained-small-v2")})


def test_a_saved_match_keeps_its_commit(hub, commit):
    saved = BotChoices(opponents=MAIN).join(new_record(Match(0)))[0].to_json()
    later = hub.push({"policy.safetensors": shipped_file("pretrained-small-v1")})
    for choices in (BotChoices(), BotChoices(opponents=MAIN)):
        assert choices.join(GameRecord.from_json(saved))[1][MAIN].spec == f"{FILE}@{commit}"
    assert BotChoices(opponents=MAIN).join(new_record(Match(0)))[1][MAIN].spec == f"{FILE}@{later}"


def test_a_study_keeps_its_commit(hub, commit, tmp_path):
    study = Study(tmp_path, new_plan(Rules(), 0, 2, "basic", [MAIN], ["ada"]))
    study.create(study.enter(study.plan.bots, allow_code=False))
    hub.push({"policy.safetensors": shipped_file("pretrained-small-v1")})
    assert Study.read(tmp_path).enter([MAIN], allow_code=False)[MAIN].spec == f"{FILE}@{commit}"
