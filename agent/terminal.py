"""What the agent says. It goes to stderr, which leaves stdout to the final account."""

from rich.console import Console
from rich.text import Text

console = Console(stderr=True, soft_wrap=True)


def plain(words: object, style: str = "") -> Text:
    """File names and server messages may hold markup or control codes, which must be shown and not obeyed."""
    return Text("".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(words)), style)


def say(words: object, style: str = "") -> None:
    console.print(plain(words, style))


def warn(words: object) -> None:
    say(words, "yellow")
