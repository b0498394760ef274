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


class BotUnavailable(BotFault):
    """A bot could not reach its model or its service. That is no way of playing, so it stops a contest."""

    def __init__(self, detail: str) -> None:
        super().__init__("unavailable", detail)
        self.args = (detail,)


def is_outage(error: BaseException) -> bool:
    """The errors of sockets, `urllib` and `requests` are all of this class."""
    return isinstance(error, OSError) and not isinstance(error, FileNotFoundError)


class BotNotFound(ValueError):
    """A spec names a program or class that cannot be loaded. This stops a contest before it starts."""
