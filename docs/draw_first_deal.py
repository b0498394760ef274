"""Draw the pictures of first-deal.md into images/. Run it again when the table's look changes."""

from pathlib import Path

from PIL import Image

import belote_agents
from belote_env import Deal, View
from belote_env.rendering import picture

SEED = 88
BOT = "heuristic-v1"
COLOURS = 48  # A palette keeps the files small.


def position(actions: int) -> Deal:
    """The page's deal after this many bids and cards."""
    deal, bot = Deal.from_seed(SEED), belote_agents.make(BOT)
    for _ in range(actions):
        deal.apply(bot.act(deal.view(deal.to_act)))
    return deal


def tables() -> dict[str, Deal | View]:
    return {
        "bidding": position(0).view(0),
        "hands": position(1),
        "follow": position(12).view(0),
        "ruff": position(22).view(0),
    }


def main() -> None:
    for name, table in tables().items():
        image = Image.fromarray(picture(table)).quantize(COLOURS, Image.Quantize.FASTOCTREE)
        image.save(Path(__file__).parent / "images" / f"first-deal-{name}.png", optimize=True)


if __name__ == "__main__":
    main()
