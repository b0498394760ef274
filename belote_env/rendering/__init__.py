"""Pictures of the card table: arrays for video, SVG for notebooks, and GIF files."""

from belote_env.rendering.pictures import picture, save_gif, svg

__all__ = ["picture", "save_gif", "svg"]
