"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """Control codes, direction marks and undecodable bytes are spelled out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def inert(line: str) -> str:
    """Printable, and no command to a CI runner: those start with `::` or hold `##[` anywhere."""
    line = printable(line).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return line.replace("::", "\\::", 1) if line.lstrip().startswith("::") else line


def shortlist(items: list[str], most: int, separator: str = ", ") -> str:
    more = len(items) - most
    return separator.join(items[:most]) + (f" and {more:,} more" if more > 0 else "")
