"""Finding what a frozen agent can be made to lose: by training against it, and by search that knows its policy."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from belote_agents.arena.contests import MAX_DEALS, head_to_head
from belote_agents.arena.results.kinds import HeadToHeadResult
from belote_agents.arena.results.stored import load_result
from belote_agents.arena.running.runner import MAX_WORKERS
from belote_agents.registry.built_ins import built_in_name, using_meanings
from belote_agents.registry.making import make
from belote_agents.registry.specs import baseline_kind, policy_place, single_specs
from belote_env.checks import whole_number
from belote_env.seeding import derive_seed
from belote_env.storage.files import remove, write_atomically
from belote_training.learners.config import SELF, SNAPSHOTS
from belote_training.learners.kinds import schema_of
from belote_training.learners.source_policies import game_of_agent, trainable_policy
from belote_training.models.ranks import join_ranks
from belote_training.run.evaluation import Margin, final_seed
from belote_training.run.folder import RunFolder
from belote_training.run.identity import meanings_of_run
from belote_training.run.new_runs import DISTIL_SHARE
from belote_training.run.reporting import OnMetrics
from belote_training.run.settings import by_dotted_name, game_named, given_settings, merge
from belote_training.runs import TrainResult, train

SEARCH_DEALS = 200


@dataclass(frozen=True)
class Exploitability(TrainResult):
    """A run against one frozen agent, whose margin is the only one in `margins`, and a search against the same agent.

    Attributes:
        search: The luck-free margin of `response:to=AGENT`, or `None` if there was no search.
        why_no_search: The reason, if there was none.
        lower_bound: The highest low end of the two intervals, or zero. It holds with a chance of at least 95%.
    """

    search: Margin | None = None
    why_no_search: str | None = None
    lower_bound: float = 0.0


def exploit(
    agent: str | os.PathLike[str],
    out: str | os.PathLike[str],
    settings: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    allow_code: bool = False,
    quiet: bool = False,
    on_metrics: OnMetrics | None = None,
    search_deals: int = SEARCH_DEALS,
    workers: int = 1,
) -> Exploitability:
    """Train a side against `agent` alone, then play `response:to=AGENT` against it, and give the better lower bound.

    Both are measured on decks that neither has seen. Against a policy, the run keeps its rules and episode unless the
    settings change them. It starts from the agent's weights, or else from a network that is distilled from it.
    It starts from nothing against a baseline, or if the settings choose a `network.kind` or a teacher.
    The search plays `search_deals` decks, or none with 0, in `workers` processes. The other arguments are
    those of `train`.
    """
    spec = os.fspath(agent)
    whole_number("The search deals", search_deals, 0, MAX_DEALS)
    whole_number("The number of workers", workers, 1, MAX_WORKERS)
    settings = settings_against(spec, settings, resume=resume)
    run = train(out, settings, resume=resume, allow_code=allow_code, quiet=quiet, on_metrics=on_metrics)
    folder, options = RunFolder(out), {"allow_code": allow_code, "progress": not quiet, "workers": workers}
    with using_meanings(meanings_of_run(folder)):
        refusal = _why_no_search(spec, allow_code) if search_deals else "None was asked for."
        search = None if refusal else join_ranks().from_first(lambda: _search(spec, folder, search_deals, options))
    # Each low end errs one time in 40, so the better of two errs at most one time in 20. An agent ties with itself.
    bound = max(0.0, *(found.ci95[0] for found in (run.margins[spec], search) if found))
    return Exploitability(**vars(run), search=search, why_no_search=refusal, lower_bound=bound)


def settings_against(
    spec: str, settings: Mapping[str, Any] | str | os.PathLike[str] | None = None, *, resume: bool = False
) -> Mapping[str, Any]:
    if spec in (SELF, SNAPSHOTS):
        raise ValueError(f"{spec!r} is not a frozen agent. Name a bot or a policy file; write ./{spec} for a folder.")
    given = given_settings(settings)
    for name, table in (("opponents", given), ("evaluation.opponents", given.get("evaluation"))):
        if isinstance(table, Mapping) and "opponents" in table and table["opponents"] not in ([spec], {spec: 1}):
            raise ValueError(f"A best response meets {spec} alone, so leave the setting {name} out.")
    against: dict[str, Any] = {"opponents": {spec: 1.0}, "evaluation": {"opponents": [spec]}}
    if not resume:
        against |= game_of_agent(spec, given)
        if not _chooses_its_start(given):
            against |= _start_against(spec, game_named(given))
    return merge(against, given)


def _response_to(spec: str) -> str:
    return f"response:to={spec}"


def _why_no_search(spec: str, allow_code: bool) -> str | None:
    if len(single_specs(spec)) > 1:
        return f"The search models one bot, and {spec} is several."
    if policy_place(spec) and "," in spec:
        return f"The search's spec cannot hold the comma in {spec}. Rename that file or folder."
    try:
        make(_response_to(spec), allow_code=allow_code)
    except ValueError as error:  # The run has shown that the spec itself is sound.
        return f"The search asks its opponent about thousands of deals, and cannot ask {spec}: {error}"
    return None


def _search(spec: str, folder: RunFolder, deals: int, options: dict[str, Any]) -> Margin:
    """Its result stays in the run's folder, so that a resume plays no deck twice."""
    config, saved = folder.read_config(), folder.path / f"search-{deals}.json"
    checkpoint, seed = saved.with_name(f"{saved.name}.checkpoint"), derive_seed(final_seed(config), "search deals")
    with folder.locked():
        if not saved.exists():
            terms: dict[str, Any] = {"deals": deals, "seed": seed, "rules": config.game_rules, "remove_luck": True}
            played = head_to_head(_response_to(spec), spec, checkpoint=checkpoint, **terms, **options)
            write_atomically(saved, played.to_json().encode())
        remove(checkpoint)
    result = load_result(saved)
    if not isinstance(result, HeadToHeadResult) or result.luck_free is None:
        raise ValueError(f"{saved} is not the result of this run's search. Move it away, then add --resume.")
    return Margin(result.luck_free.value, result.luck_free.ci95, deals, result.cautions)


def _start_against(spec: str, game: str) -> dict[str, Any]:
    """A whole policy's weights, without its options, or else an imitation. A run from nothing soon beats a baseline."""
    if (policy := trainable_policy(spec, game)) is None or policy.learned != "both":
        return {} if baseline_kind(spec) is not None else {"start_from": spec, "distil_share": DISTIL_SHARE}
    place = policy_place(spec)
    return {"start_from": spec if os.path.exists(spec) else str(place) if place else built_in_name(spec)}  # noqa: PTH110


def _chooses_its_start(settings: Mapping[str, Any]) -> bool:
    choices = {"start_from", "network.kind", schema_of(settings).teacher_setting}
    return not choices.isdisjoint(by_dotted_name(settings))
