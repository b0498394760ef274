"""What contests give: the figures, their intervals, and their stored and printed forms."""
