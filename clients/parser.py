"""The argument parser of every verb: its errors are Hitpoint's, and it drops nothing that was asked for."""

from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn

from ..schema.errors import HitpointError
from ..schema.paths import user_path
from ..schema.text import quoted

_GIVEN: ContextVar[dict[str, Any]] = ContextVar("given")
"""The options so far, across a verb and the verbs inside it, which each have a parser and a namespace of their own."""


class Parser(ArgumentParser):
    """An option that takes one value refuses a second, different one. `action="append"` lets an option repeat."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.set_defaults(innermost=self)
        self.register("type", Path, user_path)
        self.register("action", None, _Value)
        self.register("action", "store", _Value)
        self.register("action", BooleanOptionalAction, _Switch)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        _GIVEN.set({})
        parsed, unknown = self.parse_known_args(args, namespace)
        if unknown:  # Only the verb's own help lists what it takes.
            parsed.innermost.error(f"unrecognized arguments: {' '.join(unknown)}")
        vars(parsed).update(_GIVEN.get())  # An inner verb's defaults have replaced the options that stood before it.
        return parsed

    def error(self, message: str) -> NoReturn:
        raise HitpointError("invalid_request", f"{message}.", hint=f"See `{self.prog} --help`.")


class _Value(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        if option_string and (first := _GIVEN.get().setdefault(self.dest, values)) != values:
            parser.error(f"`{option_string}` is given twice, as {quoted(str(first))} and {quoted(str(values))}")
        setattr(namespace, self.dest, values)


class _Switch(BooleanOptionalAction):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        super().__call__(parser, namespace, values, option_string)
        is_on = getattr(namespace, self.dest)
        if _GIVEN.get().setdefault(self.dest, is_on) != is_on:
            parser.error(f"Both `{'` and `'.join(self.option_strings)}` are given")
