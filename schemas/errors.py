"""Errors, grouped by what the user must do about them."""


class VlfoilError(Exception):
    """A failure whose message says all that the user needs; the command line shows no traceback."""

    exit_code = 1


class OptionError(VlfoilError):
    """An option needs changing."""

    exit_code = 2


class SetupError(VlfoilError):
    """A package, model or device is missing."""


class InputError(VlfoilError):
    """A file needs fixing; a retry will not help."""

    def __init__(self, path: str, place: str, problem: str, remedy: str) -> None:
        super().__init__(path, place, problem, remedy)  # so that it unpickles

    def __str__(self) -> str:
        path, place, problem, remedy = self.args
        return f"{path}{f', {place}' if place else ''}: {problem}. {remedy}."
