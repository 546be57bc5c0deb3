"""The one kind of failure that users see."""


class UntangleError(Exception):
    """Something could not be done. The message names the cause and the way out."""
