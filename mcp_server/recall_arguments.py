"""The `recall` tool's spelling of `RecallOptions`."""

from collections.abc import Mapping
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal

from pydantic import Field

from vaultkeeper.search.options import OPTIONS, Option

Budget = Annotated[int, Field(description="Most tokens to return", ge=1, le=20000)]
_QUERY_HINT = 'A question; may hold "exact words", a time (last week), tag:x, path:x, -word. Omit to list the newest'
_Query = Annotated[str, Field(description=_QUERY_HINT)]
# An answer to a model is always bounded, so these have a type and a default of their own.
_BOUNDED = {"limit": (Annotated[int, Field(ge=1, le=100)], 8), "budget": (Budget, 2000)}


def recall_signature() -> Signature:
    """Return the signature from which the tool's schema is made: the query, and every option."""
    parameters = [Parameter("query", Parameter.KEYWORD_ONLY, annotation=_Query, default="")]
    for name, option in OPTIONS.items():
        annotation, default = _BOUNDED.get(name) or _type_and_default(option)
        spelling = option.public_name or name
        parameters.append(Parameter(spelling, Parameter.KEYWORD_ONLY, annotation=annotation, default=default))
    return Signature(parameters, return_annotation=str)


def recall_keywords(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return a call's options under their names in the SDK."""
    return {name: arguments[option.public_name or name] for name, option in OPTIONS.items()}


def _type_and_default(option: Option) -> tuple[Any, Any]:
    """Return a type with no union, which some hosts refuse; so a text that is not given is empty, not None."""
    described = Field(description=option.hint or None)
    if option.choices:
        return Annotated[Literal[option.choices], described], option.default
    if option.kind is list:
        return Annotated[list[str], described], []
    return Annotated[option.kind, described], option.default or option.kind()
