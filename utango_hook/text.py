"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """Control codes, direction marks and undecodable bytes are spelled out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
