"""The settings that a run does not read. Giving one is refused, since it would silently change nothing."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Unread(NamedTuple):
    """Settings or whole tables by dotted name, and what would make a run read them."""

    names: tuple[str, ...]
    reason: str

    def covers(self, key: str) -> bool:
        return key in self.names or key.partition(".")[0] in self.names


def for_other_learners(learner: object) -> Unread:
    if learner == "iteration":
        return Unread(
            ("warm_start", "ppo", "network.critic_hidden"),
            "the learner is iteration, whose settings are under iteration. Add --learner native or --learner sb3",
        )
    return Unread(("iteration",), f"the learner is {learner}, whose settings are under ppo. Use --learner iteration")


def for_absent_parts(settings: Mapping[str, Any]) -> Iterator[Unread]:
    """What belongs to a stage or a player that this run does not have. The settings are valid and complete."""
    learner, starts_trained = settings["learner"], "start_from" in settings
    if settings["learn"] == "both":
        yield Unread(("fixed",), "the run learns both the bidding and the play. Add --learn bidding or --learn play")
    if "snapshots" not in (*settings["opponents"], *settings["partners"]):
        yield Unread(("pool",), "no snapshots are seated. Add --opponent snapshots to the other opponents")
    if learner == "iteration":
        stages = settings["iteration"]
        if stages["rollouts"] == "network":
            names = ("iteration.copy_hidden", *["iteration.teacher_steps"] * starts_trained)
            yield Unread(names, "the network itself plays the deals out. Set iteration.rollouts to copy")
        if settings["learn"] == "bidding":
            yield Unread(("iteration.blur",), "it is for cards, and the run learns only bids. Set iteration.bid_blur")
        if settings["learn"] == "play":
            yield Unread(("iteration.bid_blur",), "it is for bids, and the run learns only cards. Set iteration.blur")
        if not starts_trained:
            yield Unread(("iteration.gentle_steps",), "the run starts from nothing. Add --start-from")
        if settings["episode"] != "match":
            yield Unread(("iteration.single_deals",), "every game is a single deal already. Add --episode match")
        if not stages["guided_steps"] and (starts_trained or not stages["teacher_steps"]):
            yield Unread(("iteration.teacher",), "the teacher never plays. Set iteration.guided_steps above 0")
        return
    if starts_trained:
        # The native learner fits its critic at a multiple of PPO's rate.
        rate = ("warm_start.learning_rate",) if learner == "native" else ()
        yield Unread(("warm_start.teacher", *rate), "a run that starts from a policy has no teacher. Drop --start-from")
    if settings["warm_start"]["share"] == 0:
        stage = "warm_start.teacher", "warm_start.learning_rate", "warm_start.batch"
        yield Unread(stage, "there is no warm start. Set warm_start.share above 0")
    if settings["warm_start"]["share"] == 1:
        # The warm start plays PPO's games, and some kinds of it train the critic.
        unread = ["pool", "ppo.batch", "ppo.clip", "ppo.entropy_start", "ppo.entropy_end"]
        unread += [] if learner == "native" and starts_trained else ["ppo.learning_rate"]
        unread += [] if learner == "sb3" or starts_trained else ["ppo.gae_lambda"]
        yield Unread(tuple(unread), "the warm start takes the whole budget. Set warm_start.share below 1")


def unread_by(settings: Mapping[str, Any]) -> list[Unread]:
    return [for_other_learners(settings["learner"]), *for_absent_parts(settings)]


def without(settings: Mapping[str, Any], unread: list[Unread]) -> dict[str, Any]:
    names = {name for each in unread for name in each.names}
    return {
        name: {key: entry for key, entry in value.items() if f"{name}.{key}" not in names}
        if isinstance(value, Mapping)
        else value
        for name, value in settings.items()
        if name not in names
    }


def refuse_unread(keys: list[str], unread: list[Unread]) -> None:
    for each in unread:
        if idle := list(filter(each.covers, keys)):
            them = "it" if len(idle) == 1 else "them"
            raise ValueError(f"Setting {', '.join(idle)} would change nothing: {each.reason}, or leave {them} out.")
