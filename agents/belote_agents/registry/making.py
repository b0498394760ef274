"""Creating the agent that a spec names."""

import os
import re
from typing import Any

from belote_agents.networks.fallback import OTHER_PART, Carried, LeftOut
from belote_agents.networks.policy import Policy, PolicyAgent, read_carried, read_policy
from belote_agents.networks.policy_file import loading
from belote_agents.networks.recurrent import scorers_of, with_any_memory
from belote_agents.outside import CODE_PREFIXES, make_outside
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.lineup import Lineup, lined_up, team_holders, with_fixed_part
from belote_agents.protocol.traits import Pace, require_honest, traits_of
from belote_agents.registry.built_ins import BUILT_INS, NEWEST, built_in_name
from belote_agents.registry.halves import MissingHalf, require_whole
from belote_agents.registry.hub import HUB_FORM
from belote_agents.registry.options import POLICY_OPTIONS, read_options
from belote_agents.registry.specs import (
    may_name_a_file,
    members_of,
    policy_path,
    policy_place,
    policy_spec,
    searched_policy,
    split_spec,
    weights_place,
    with_commit,
)
from belote_env.checks import unknown
from belote_env.seeding import checked_seed, derive_seed


def make(
    spec: str | os.PathLike[str], seed: int = 0, *, allow_code: bool = False, allow_cheating: bool = False
) -> Agent:
    """Create an agent.

    Args:
        spec: A built-in name with options (`"pimc:worlds=20"`), a policy (`.safetensors`, `.onnx`) or run folder,
            which samples with `":temperature=1"`, search on one (`"expert:policy=runs/first"`),
            `"BIDDER+PLAYER"`, two partners (`"team:A,B"`), or an outside bot (`"py:..."`, `"cmd:..."`).
            An existing file wins over the others. A policy may be on the Hub (`"hf://USER/REPO/FILE@REVISION"`).
        seed: Seeds the agent's own choices.
        allow_code: Let a policy file import its custom network. One from the Hub never may.
        allow_cheating: Allow `oracle`, which sees every hand.
    """
    return make_part(spec, "both", seed, allow_code=allow_code, allow_cheating=allow_cheating)


def make_part(
    spec: str | os.PathLike[str], part: str, seed: int = 0, *, allow_code: bool = False, allow_cheating: bool = False
) -> Agent:
    """As `make`, for an agent that will be asked only for `part`: `"bidding"`, `"play"` or `"both"`."""
    seed, halves = checked_seed(seed), split_spec(spec)
    if len(members := members_of(halves[0])) > 1:
        allowed = {"allow_code": allow_code, "allow_cheating": allow_cheating}
        made = [make_part(each, part, derive_seed(seed, "member", at), **allowed) for at, each in enumerate(members)]
        return Lineup(made, team_holders())
    duties = [part] if len(halves) == 1 else ["bidding", "play"]
    agents = [
        _make_one(half, duty, derive_seed(seed, "agent", role), allow_code, allow_cheating)
        for role, (half, duty) in enumerate(zip(halves, duties, strict=True))
        if part in (duty, "both")
    ]
    agent = lined_up(agents)
    require_whole(agent)
    return agent


def _make_one(spec: str, part: str, seed: int, allow_code: bool, allow_cheating: bool) -> Agent:
    if weights_place(spec):
        return load_policy(with_commit(spec), seed=seed, allow_code=allow_code, part=part)
    if spec.startswith(CODE_PREFIXES):
        return make_outside(spec, seed)
    return _make_built_in(spec, seed, allow_cheating=allow_cheating)


def _make_built_in(
    spec: str, seed: int, *, allow_cheating: bool = False, allow_code: bool = False, policy: Policy | None = None
) -> Agent:
    name = built_in_name(spec)
    if name is None:
        raise _unknown_agent(spec)
    bot, (typed, _, listed) = BUILT_INS[name], spec.partition(":")
    options = read_options(typed, listed, bot.options)
    if "policy" in options:
        options["policy"] = _policy_to_search(options["policy"], seed, allow_code, policy)
    if "to" in options:
        options["to"] = _agent_to_answer(options["to"], seed, allow_code, policy)
    agent: Agent = bot.load()(*bot.fixed, seed=seed, **options)
    require_honest(spec, agent, allow_cheating)
    return agent


def _policy_to_search(place: str, seed: int, allow_code: bool, policy: Policy | None) -> tuple[Policy, Agent] | str:
    """A file's policy with its agent, or the name of a shipped one."""
    if policy is None:
        name, path = built_in_name(place), policy_path(place)
        if path is None and name and ":" not in place and (shipped := BUILT_INS[name].weights):
            return shipped
        if path is None and not name and (os.path.isdir(place) or re.search(r"[/\\.]", place)):  # noqa: PTH112
            raise _unknown_agent(place)
        policy = read_policy(path) if path else None
    if policy is None or ((named := policy_spec(place)) and named.options):
        raise ValueError(f"policy= takes a run folder, a policy file or pretrained, with no options, not {place!r}.")
    if policy.learned == "bidding":
        raise ValueError(f"{place} learned only the bidding, and the search is for cards. Use the spec {place}+expert.")
    agent = load_policy(place, seed=seed, allow_code=allow_code, policy=policy)
    _require_searchable(place, agent)
    if traits_of(agent).pace is Pace.SEARCH:
        raise ValueError(f"{place} leaves its bids to a search bot, which is too slow to stand for the other seats.")
    return policy, agent


def _agent_to_answer(spec: str, seed: int, allow_code: bool, policy: Policy | None) -> Agent:
    """A response asks it about thousands of deals for each move, so it must be quick and keep no memory."""
    refusal = ValueError(
        f"to= takes random, basic, heuristic, pretrained, a run folder or a policy file, not {spec!r}."
    )
    if policy is not None or policy_place(spec):
        agent = load_policy(spec, seed=seed, allow_code=allow_code, policy=policy)
    elif not spec or spec.startswith(CODE_PREFIXES) or may_name_a_file(spec):
        raise refusal
    else:
        agent = _make_built_in(spec, seed, allow_cheating=True)
    _require_searchable(spec, agent)
    if traits_of(agent).pace > Pace.BATCHED:
        raise refusal
    return agent


def _require_searchable(spec: str, agent: Agent) -> None:
    require_whole(agent)
    if traits_of(agent).has_memory:
        raise ValueError(
            f"{spec} has memory, so a search cannot use it: each seat's memory would have to be replayed for every "
            "guess at the hidden hands. Distil it into a policy without memory first, with train --start-from."
        )
    for scorer in scorers_of(agent):
        scorer.require_output()


def _unknown_agent(spec: str) -> ValueError:
    if re.match(r"team\s*($|[(\[])", spec, re.IGNORECASE):
        return ValueError(f"Cannot read {spec!r}. A team is written team:A,B, as in team:basic,heuristic.")
    if re.match(r"\s*(hf:|https?://(huggingface|hf)\.co/)", spec, re.IGNORECASE):
        return ValueError(f"Cannot read {spec!r}. {HUB_FORM}")
    if re.search(r"[\a\b\t\n\v\f\r]", spec):
        return ValueError(f"Cannot read {spec!r}: a backslash in it was taken for an escape. Write the path with /.")
    if ".py:" in spec:
        return ValueError(f"Cannot read {spec!r}. To run a Python class, write py:{spec}.")
    place = _split_policy_options(spec)[0]
    if os.path.isdir(place):  # noqa: PTH112
        return ValueError(
            f"The folder {place!r} holds no policy.safetensors. Name a run's own folder, or a file. "
            "Only `compare` and `cross-play` take a folder of seeds, with no options."
        )
    if place.endswith((".safetensors", ".onnx", ".zip", ".pt", ".pth")) or re.search(r"[/\\]", place):
        return ValueError(f"There is no policy file {place!r}. Check the path.")
    return unknown("agent", spec.partition(":")[0], NEWEST)


def _split_policy_options(spec: str) -> tuple[str, str]:
    """For a policy whose file is not there to say where its name ends."""
    found = re.fullmatch(rf"(.+):(\s*(?:{'|'.join(POLICY_OPTIONS)})\s*=[^/\\]*)", spec, re.IGNORECASE)
    return (found[1], found[2]) if found else (spec, "")


def load_policy(
    spec: str | os.PathLike[str],
    *,
    seed: int,
    allow_code: bool = False,
    policy: Policy | None = None,
    part: str = "both",
) -> Agent:
    """The agent that a policy's spec names. Pass `policy` if it has been read: the file may then be gone.

    Options apply to the part that the file learned. Its fallback keeps its own. If that was left out, the agent can
    still be half of a pair, so whoever seats it calls `require_whole`.
    """
    spec = os.fspath(spec)
    options: dict[str, Any]
    if searched_policy(spec):
        return _make_built_in(spec, seed, allow_code=allow_code, policy=policy)
    if named := policy_spec(spec):
        policy, options = policy or read_policy(named.path), named.options
    elif policy is not None:
        options = read_options(*_split_policy_options(spec), POLICY_OPTIONS)
    else:
        raise _unknown_agent(spec)
    if policy.learned != "both" and part == OTHER_PART[policy.learned]:
        return _make_fallback(spec, policy, seed, allow_code)
    agent = with_any_memory(PolicyAgent(policy, seed, allow_code=allow_code, **options), policy.learned)
    if part != "both":
        return agent
    return with_fixed_part(agent, policy.learned, lambda: _make_fallback(spec, policy, seed, allow_code))


def _make_fallback(spec: str, policy: Policy, seed: int, allow_code: bool) -> Agent:
    """The header is a stranger's text, so nothing in it may lead to another file or to a bot of the user's."""
    fallback, seed = policy.fallback, derive_seed(seed, "fallback")
    if isinstance(fallback, LeftOut):
        return MissingHalf(spec, policy.learned, fallback)
    with loading(spec):
        if isinstance(fallback, Carried):
            half, options = read_carried(fallback), read_options("fallback", fallback.options, POLICY_OPTIONS)
            if half.learned == policy.learned:
                raise ValueError(f"both it and its fallback learned only the {half.learned}")
            return with_any_memory(PolicyAgent(half, seed, allow_code=allow_code, **options), half.learned)
        if fallback is None or fallback.partition(":")[0] not in BUILT_INS or may_name_a_file(fallback):
            raise ValueError(f"{fallback!r} is not a built-in bot with its version, and no file")
        return _make_built_in(fallback, seed)
