"""Reading a spec such as `heuristic`, `pimc:worlds=20` or `basic+run/policy.safetensors`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from belote_agents.baselines.kernels import BASELINES
from belote_agents.networks.fallback import LeftOut
from belote_agents.networks.policy import read_policy
from belote_agents.networks.pretrained import shipped_file
from belote_agents.outside import CODE_PREFIXES
from belote_agents.protocol.agent import refuse_bare_model
from belote_agents.protocol.traits import Pace, declared_pace
from belote_agents.registry.built_ins import BUILT_INS, built_in_name, meanings, using_meanings
from belote_agents.registry.hub import HubFile, hub_file
from belote_agents.registry.options import POLICY_OPTIONS, read_options

_SEARCHED = re.compile(r"([:,]\s*(?:policy|to)\s*=)([^,]*)", re.IGNORECASE)
_TEAM = re.compile(r"\s*team\s*:(.*)", re.IGNORECASE | re.DOTALL)
_OPTION = re.compile(r"\s*\w+\s*=|\d{3}(,|$)")  # Or the end of a number such as 1,000.
_ENDS_IN_OPPONENT = re.compile(r"[:,]\s*to\s*=[^,]*$", re.IGNORECASE)
TEAM_IN_A_PAIR = "A team cannot be half of a pair. Make each of its members a pair, as in team:A+C,B+C."

Place: TypeAlias = Path | HubFile
"""Where a policy is. Reading a spec gives a place, and only asking for its path downloads anything."""


class PolicySpec(NamedTuple):
    """`runs/first:temperature=1` as the policy's place, and keyword arguments for its agent."""

    place: Place
    options: dict[str, Any]

    @property
    def path(self) -> Path:
        return _path_of(self.place)


def _path_of(place: Place) -> Path:
    return place.download() if isinstance(place, HubFile) else place


def split_spec(spec: str | os.PathLike[str]) -> list[str]:
    """The spec alone, as a team's always is, or its bidder and its card player."""
    if not isinstance(spec, str | os.PathLike):
        refuse_bare_model(spec)
        raise ValueError(f"An agent spec is text or a path, such as 'heuristic', not {spec!r}.")
    text = os.fspath(spec)
    if weights_place(text):
        return [text]
    if is_team(text := text.strip()):
        return [text]
    if is_team(searched_policy(text) or ""):
        raise ValueError(f"Cannot read {text!r}: to= and policy= take one bot, not a team.")
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "+"]
    if any(_ENDS_IN_OPPONENT.search(bidder) and built_in_name(bidder) for bidder, _ in splits):
        raise ValueError(
            f"Cannot read {text!r}: to= takes one bot, not a pair. For a response that only bids, put another option "
            "last, as in response:to=basic,worlds=5000+heuristic."
        )
    for bidder, player in splits:
        # A command takes the rest of the spec, unless that is the policy which learned to play after its bids.
        if _left_out(player, bidder) if text.startswith("cmd:") else _is_single(bidder) and _is_single(player):
            return [bidder, player]
    if splits and not text.startswith(CODE_PREFIXES):
        if any(is_team(player) for _, player in splits):
            raise ValueError(f"Cannot read {text!r}. {TEAM_IN_A_PAIR}")
        if len(splits) > 1:
            raise ValueError(f"Cannot read {text!r}: it is not a file, and a pair has the form BIDDER+PLAYER.")
        return list(splits[0])
    return [text]


def is_team(spec: str) -> bool:
    return bool(_TEAM.fullmatch(spec)) and not _policy_in(spec)


def members_of(spec: str) -> list[str]:
    """The two specs in `team:A,B`, or else the spec alone."""
    if not is_team(spec):
        return [spec]
    listed = spec.partition(":")[2]
    splits = [[listed[:at].strip(), listed[at + 1 :].strip()] for at, mark in enumerate(listed) if mark == ","]
    # Another comma may part two options, or be in a path.
    splits = [pair for pair in splits if all(pair) and (not _OPTION.match(pair[1]) or policy_place(pair[1]))]
    if len(splits) > 1:
        splits = [pair for pair in splits if all("," not in each or _has_own_commas(each) for each in pair)]
    if len(splits) != 1 or any(map(is_team, splits[0])):
        raise ValueError(f"Cannot read {spec!r}. A team is two bots with a comma between, as in team:basic,heuristic.")
    return splits[0]


def _has_own_commas(spec: str) -> bool:
    first, *others = spec.split(",")
    return bool(policy_place(spec)) or (":" in first and all(map(_OPTION.match, others)))


def single_specs(spec: str) -> list[str]:
    """Every bot that a spec names: itself, the halves of a pair, or those of a team's members."""
    return [half for member in members_of(spec) for half in split_spec(member)]


def _is_single(spec: str) -> bool:
    return bool(weights_place(spec) or spec.startswith(CODE_PREFIXES) or ("+" not in spec and built_in_name(spec)))


def _left_out(spec: str, other: str) -> bool:
    path = policy_path(spec)
    try:
        return path is not None and read_policy(path).fallback == LeftOut(other)
    except ValueError:
        return False


def policy_spec(spec: str) -> PolicySpec | None:
    """The policy that a spec names, if it names one: a file here or on the Hub, or a run folder, then any options."""
    if (place := policy_place(spec)) is None:
        return None
    name, _, listed = spec.rpartition(":")
    return PolicySpec(place, {} if _policy_in(spec) else read_options(name, listed, POLICY_OPTIONS))


def policy_path(spec: str) -> Path | None:
    return _path_of(place) if (place := policy_place(spec)) else None


def policy_place(spec: str) -> Place | None:
    """The place of `policy_spec`. The options are not read, so this never raises."""
    name, _, listed = spec.rpartition(":")
    is_another_bot = built_in_name(spec) or spec.startswith(CODE_PREFIXES) or name.endswith(".py") or is_team(spec)
    return _policy_in(spec) or (None if is_another_bot or "+" in listed else _policy_in(name))


def searched_policy(spec: str) -> str | None:
    """What follows `policy=` or `to=` in a search bot's spec. The options are not checked, so this never raises."""
    found = _SEARCHED.search(spec) if built_in_name(spec) and not _policy_in(spec) else None
    is_pair = found and "+" in spec[: found.start()] + spec[found.end() :]
    return found[2].strip() if found and not is_pair else None


def with_searched_policy(spec: str, place: str) -> str:
    return _SEARCHED.sub(lambda found: f"{found[1]}{place}", spec)


def may_name_a_file(spec: str) -> bool:
    """Whether a built-in bot's spec has an option that takes a policy."""
    return bool(_SEARCHED.search(spec))


def weights_place(spec: str) -> Place | None:
    """The user's policy that a spec plays, alone or under a search."""
    return policy_place(spec) or policy_place(searched_policy(spec) or "")


def weights_path(spec: str) -> Path | None:
    return _path_of(place) if (place := weights_place(spec)) else None


def with_commit(spec: str) -> str:
    """A single spec, in which a policy on the Hub is named by its commit."""
    place = weights_place(spec)
    return spec.replace(place.address, place.pinned().address, 1) if isinstance(place, HubFile) else spec


def meanings_for(specs: Iterable[str]) -> dict[str, str]:
    """`meanings`, with the commit behind each branch that these specs name."""
    with using_meanings(meanings()):
        for spec in specs:
            for single in single_specs(spec):
                with_commit(single)
        return meanings()


def _policy_in(place: str) -> Place | None:
    if on_the_hub := hub_file(place):
        return on_the_hub
    for path in (place, os.path.join(place, "policy.safetensors")):  # noqa: PTH118
        # Unlike Path.is_file, this never raises on a command line that is too long to be a path.
        if place and os.path.isfile(path) and (path == place or not built_in_name(place)):  # noqa: PTH113
            return Path(path)
    return None


def built_in_spec(spec: str) -> str | None:
    """A spec that names one built-in bot, rewritten with its version so that it keeps its meaning."""
    name = None if "+" in spec or weights_place(spec) else built_in_name(spec)
    return name and with_versions(spec)


def with_versions(spec: str) -> str:
    """A built-in bot's spec with its version, and with that of a shipped policy that it searches."""
    if (place := searched_policy(spec)) and not weights_place(spec):
        spec = with_searched_policy(spec, built_in_spec(place) or place)
    return str(built_in_name(spec)) + "".join(spec.partition(":")[1:])


def baseline_kind(spec: str) -> int | None:
    """The compiled baseline behind a spec, if there is one."""
    versions = [f"{name}-v1" for name in BASELINES]
    return versions.index(name) if (name := built_in_spec(spec)) in versions else None


def policy_file_of(spec: str, game: str) -> Path | None:
    """The weights behind a spec: its policy file, or the one that is shipped for this game."""
    if named := policy_spec(spec):
        return named.path
    weights = (name := built_in_name(spec)) and BUILT_INS[name].weights
    return shipped_file(weights, game) if weights else None


def searches(spec: str) -> bool:
    """Whether a spec seats a built-in search bot, which is thousands of times slower than the others."""
    bots = [read_policy(path).fallback if (path := policy_path(part)) else part for part in single_specs(spec)]
    names = [built_in_name(bot) for bot in bots if isinstance(bot, str)]
    return any(declared_pace(BUILT_INS[name].load()) is Pace.SEARCH for name in names if name)


def runs_code(spec: str) -> bool:
    """Whether a spec names outside code, which a config or tournament file may do only with --allow-code."""
    return any(part.startswith(CODE_PREFIXES) and not policy_place(part) for part in single_specs(spec))
