"""What a training budget buys in each game: short default runs and the shipped networks, against `pretrained-v2`.

It prints each margin, and draws the figure of docs/results.md. Runs that are already in `--runs` are not trained again.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from belote_agents import head_to_head
from belote_agents.arena.results.statistics import reach_of
from belote_training import train

ANCHOR = "pretrained-v2"
TITLES = {"standard": "The classic game", "colver": "Contrée"}
SHORT_RUNS = {"standard": (500_000, 2_000_000, 8_000_000), "colver": (1_000_000, 4_000_000)}
# The decisions of all their stages, as in the model card.
SHIPPED = {
    "standard": {ANCHOR: 130_000_000, "pretrained-v3": 150_000_000, "pretrained-v4": 550_000_000},
    "colver": {ANCHOR: 30_000_000, "pretrained-v3": 100_000_000, "pretrained-v4": 300_000_000},
}
BRIEF_EVALUATION = {"count": 1, "deals": 50, "final_deals": 50}


def short_runs(rules: str, options: argparse.Namespace) -> dict[str, int]:
    decisions = {}
    for budget in SHORT_RUNS[rules]:
        settings = {"rules": rules, "steps": round(options.scale * budget), "seed": 1, "threads": 1}
        folder = options.runs / f"{rules}-{settings['steps']}"
        result = train(folder, settings | {"evaluation": BRIEF_EVALUATION}, resume=folder.exists(), quiet=True)
        decisions[str(folder)] = result.steps
    return decisions


def measured(decisions: dict[str, int], rules: str, options: argparse.Namespace) -> np.ndarray:
    """For each policy: its decisions, its margin, and the reach of that margin's interval."""
    points = []
    for spec, count in decisions.items():
        margin = reach = 0.0
        if spec != ANCHOR:
            result = head_to_head(spec, ANCHOR, deals=options.deals, seed=options.seed, rules=rules)
            margin, reach = result.margin, reach_of(result.margin, result.ci95)
        print(f"{rules}, {count / 1e6:.1f} M decisions, {spec}: {margin:+.1f} ± {reach:.1f}", flush=True)
        points.append((count, margin, reach))
    return np.array(points)


def draw(axes: Any, rules: str, short: np.ndarray, shipped: np.ndarray) -> None:
    for points, label, marker in (short, "Default runs", "o"), (shipped, "The shipped networks", "s"):
        axes.errorbar(*points.T, label=label, marker=marker, markersize=4, linewidth=1, capsize=2)
    for name, (count, margin, _) in zip(SHIPPED[rules], shipped, strict=True):
        offset = (3, -13) if name == "pretrained-v3" else (-14, 5)  # It lies close to another in each game.
        axes.annotate(name[-2:], (count, margin), offset, textcoords="offset points")
    axes.set(title=f"{TITLES[rules]}, under {rules}", xscale="log", xlabel="Decisions in training")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.12)
    axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/budgets"))
    parser.add_argument("--out", type=Path, default=Path("budgets.png"))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the short runs' budgets")
    parser.add_argument("--deals", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=2026)
    options, figure = parser.parse_args(), Figure((9, 3.4), layout="constrained")
    for axes, rules in zip(figure.subplots(1, len(TITLES)), TITLES, strict=True):
        draw(axes, rules, *(measured(each, rules, options) for each in (short_runs(rules, options), SHIPPED[rules])))
    figure.axes[0].set_ylabel(f"Points a deal over {ANCHOR}")
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(options.out, dpi=150)
    print(f"The figure is in {options.out}.")


if __name__ == "__main__":
    main()
