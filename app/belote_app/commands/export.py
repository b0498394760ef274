"""The command that turns game records into training data."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    records: Annotated[list[Path], typer.Argument(help="Files of game records, plain or gzipped.")],
    out: Annotated[Path, typer.Option(help="The .npz file to create.")],
    player: Annotated[str | None, typer.Option(help="Keep only the decisions of the player with this name.")] = None,
    encoding: Annotated[str, typer.Option(help="compact, history or per_suit.")] = "compact",
    suit_order: Annotated[str, typer.Option(help="absolute, trump_first or sorted.")] = "absolute",
    scores: Annotated[bool, typer.Option("--scores", help="Add the match totals to observations.")] = False,
) -> None:
    """Export game records as observation, mask and action arrays for imitation learning."""
    from belote_env import Encoding, read_records
    from belote_env.storage.imitation import export_arrays
    from belote_env.typed import read_choice

    games = (record for path in records for record in read_records(path))
    rows = export_arrays(games, out, Encoding(read_choice(encoding), read_choice(suit_order), scores), player)
    typer.echo(f"Wrote {rows:,} decisions to {out}.")
