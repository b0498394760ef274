"""`belote-env train`."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from belote_app.commands import training_options as options
from belote_app.commands.flags import flag
from belote_app.commands.training_options import PLAYERS, RUN

if TYPE_CHECKING:
    from belote_training.runs import TrainResult

_MIX = "self, snapshots or any agent, with an optional weight as in basic@0.5. Repeatable."


def train(
    common: options.TrainingFlags,
    seeds: Annotated[
        str | None, flag("--seeds", "Train each of these seeds in turn, and report their spread.", RUN, "1,2,3")
    ] = None,
    opponents: Annotated[list[str] | None, flag("--opponent", _MIX, PLAYERS, "AGENT")] = None,
    partners: Annotated[list[str] | None, flag("--partner", _MIX, PLAYERS, "AGENT")] = None,
    teacher: Annotated[
        str | None, flag("--teacher", "Who starts the learner off. Default: heuristic.", PLAYERS, "AGENT")
    ] = None,
) -> None:
    """Train an agent, then print its margin against each baseline on unseen deals."""
    from belote_env.extras import import_extra

    runs = import_extra("belote_training.runs", "train", "Training")
    from belote_training.learners.kinds import schema_of

    if seeds is not None and "seed" in replace(common, config=None).settings({}):
        raise ValueError("Give --seed or --seeds, not both.")
    flags: dict[str, Any] = {"opponents": options.weighted(opponents), "partners": options.weighted(partners)}
    path = options.run_path(common.out, "train", resume=common.resume)
    stored = _stored_settings(path) if common.resume else {}
    flags[schema_of(stored | common.settings(flags)).teacher_setting] = teacher
    settings = common.settings(flags)
    if teacher is not None and "start_from" in settings:
        raise ValueError("A run that starts from a policy has no teacher. Give --teacher or --start-from, not both.")
    with options.stopping_cleanly(path):
        if (several := options.numbers("--seeds", seeds)) is not None:
            _train_seeds(path, several, settings, common)
        else:
            result = runs.train(path, settings, **common.switches)
            report(json.dumps(result, default=_plain) if common.as_json else describe(result))


def _stored_settings(run: Path) -> dict[str, Any]:
    """Those of a run, or of its first seed."""
    from belote_training.run.settings import read_settings

    stored = [*run.glob("config.toml"), *run.glob("seed-*/config.toml")]
    return read_settings(stored[0]) if stored else {}


def report(text: str) -> None:
    """Print a result once, although under torchrun every process has it."""
    if os.environ.get("RANK", "0") == "0":
        typer.echo(text)


def describe(result: "TrainResult") -> str:
    width = max(map(len, result.margins))
    lines = [f"Trained on {result.steps:,} decisions in {result.seconds:,.0f} s. The policy is {result.policy}"]
    lines += [
        f"  against {name:<{width}}  {found.margin:+6.1f} points a deal, 95% interval {interval(found.ci95)}, "
        f"over {found.deals:,} unseen duplicate deals"
        for name, found in result.margins.items()
    ]
    if gap := result.distilled:
        lines.append(
            f"Its start was distilled from an agent, and scores {gap.margin:+.1f} points a deal against that agent, "
            f"95% interval {interval(gap.ci95)}, over {gap.deals:,} duplicate deals."
        )
    lines += [f"Played under the rules {result.rules}."] * (result.rules != "standard")
    cautions = (caution for found in filter(None, [*result.margins.values(), gap]) for caution in found.cautions)
    lines += [f"Caution: {caution}" for caution in dict.fromkeys(cautions)]
    return "\n".join(lines)


def interval(bounds: tuple[float, float]) -> str:
    return f"{bounds[0]:+.1f} to {bounds[1]:+.1f}"


def _train_seeds(out: Path, seeds: list[int], settings: dict[str, Any], common: options.TrainingFlags) -> None:
    from belote_training.seed_runs import spread_cautions, spreads_of, train_seeds

    results: dict[int, TrainResult] = {}
    for seed, result in train_seeds(out, seeds, settings, **common.switches):
        results[seed] = result
        if not common.as_json:
            report(f"Seed {seed}: {describe(result)}")
    spreads, cautions = spreads_of(results.values()), spread_cautions(results)
    if common.as_json:
        report(json.dumps({"seeds": results, "spread": spreads, "cautions": cautions}, default=_plain))
        return
    report(
        f"Across {len(seeds)} seeds, on the same decks. Each interval covers the spread of the seeds and of the decks:"
    )
    for name, found in spreads.items():
        report(
            f"  against {name:<{max(map(len, spreads))}}  {found.mean:+6.1f} on average, 95% interval "
            f"{interval(found.ci95)}, standard deviation {found.deviation:.1f}, "
            f"range {interval((found.lowest, found.highest))}"
        )
    for caution in cautions:
        report(f"Caution: {caution}")


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else asdict(value)
