"""What a bot can do wrong."""

FAULT_KINDS = ("error", "illegal", "timeout", "exit", "protocol", "startup", "retired")


class BotFault(ValueError):
    """A bot failed to give a legal action. In a contest its side forfeits the game."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        # The detail may quote the bot, and is bound for a terminal.
        self.detail = "".join(mark if mark.isprintable() else " " for mark in detail[:600])

    def __str__(self) -> str:
        return f"The bot failed ({self.kind}): {self.detail}"


class BotNotFound(ValueError):
    """A spec names a program or class that cannot be loaded. This stops a contest before it starts."""
