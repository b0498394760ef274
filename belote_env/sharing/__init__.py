"""Sharing the unseen cards among the other seats, uniformly, within what one seat's view allows."""
