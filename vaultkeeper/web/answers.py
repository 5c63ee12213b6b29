"""Opening the memory for a request, and answering in the command line's envelope."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Protocol, get_args

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, ConfigDict
from starlette.types import ASGIApp

from vaultkeeper.advice import as_field
from vaultkeeper.api import Continuum
from vaultkeeper.config import Settings
from vaultkeeper.envelope import as_json
from vaultkeeper.environments.bindings import reachable_projects
from vaultkeeper.errors import ContinuumError, InvalidInput, NotFound
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.reporting import Collected
from vaultkeeper.web.progress import Progress, Watched

Limit = Annotated[int, Query(ge=1, le=500)]
_STATUS_OF_CODE = {
    "not_found": 404,
    "model_unavailable": 424,
    "workflow_failed": 424,
    "vault_offline": 409,
    "cannot_write": 409,
}
_STATUS_OF_EXIT = {1: 422, 2: 400, 3: 409}


class Input(BaseModel):
    """An unknown field is an error: a mistyped `scope` would share a personal note."""

    model_config = ConfigDict(extra="forbid")


class Expecting(Input):
    """With `expect`, the note's hash as it was read, a change of a note that has changed since gives 409."""

    expect: str | None = None


class Failure(BaseModel):
    """What went wrong, and what to do."""

    code: str
    message: str
    remedy: str


class Meta(BaseModel):
    """What the caller should know, though it did not stop the work."""

    warnings: list[str]


class Envelope(BaseModel):
    """`data` is what the same command gives with `--json`."""

    ok: bool
    data: Any = None
    error: Failure | None = None
    meta: Meta


class McpEndpoint(Protocol):
    """The MCP server, as the web server knows it."""

    def for_request(self, settings: Settings, project: Path, *, full: bool, read_only: bool) -> ASGIApp:
        """Return what answers one request, with the settings of its client, in a project."""


LoadMcp = Callable[[Cache], McpEndpoint]


@dataclass(frozen=True)
class Served:
    """What a server serves: the environment of the folder `start`, or with None every one."""

    load_settings: Callable[[], Settings]
    start: Path | None
    cache: Cache
    load_mcp: LoadMcp
    progress: Progress = field(default_factory=Progress)

    def settings(self) -> Settings:
        """Return the settings for a request. Whoever started the server, it is told only what agents may see."""
        return replace(self.load_settings(), is_served=True)

    def projects(self) -> dict[str, Path]:
        """Return the folders that a request may name, the default first."""
        return reachable_projects(self.settings(), self.start)

    def reporter(self) -> Collected:
        """Return a reporter for one piece of work, whose progress a waiting page can ask for."""
        return Watched(self.progress)

    def open(self, project: str | None, reporter: Collected) -> Continuum:
        """Open a project by its name, or else the default one. Raises NotFound."""
        folder = self.start
        if project or not folder:
            known = self.projects()
            folder = known.get(project or next(iter(known), ""))
        if not folder:
            raise NotFound("No such project is served here.", "`continuum init` binds one.")
        return Continuum.open(folder, reporter=reporter, settings=self.settings(), cache=self.cache)


class Call:
    """One request's use of the memory."""

    def __init__(
        self, request: Request, project: Annotated[str | None, Query(description="One of /api/projects")] = None
    ) -> None:
        self.served: Served = request.app.state.served
        self._endpoint = request.scope["endpoint"]
        self._project, self._warnings = project, self.served.reporter()
        if not (project or self.served.start or request.method == "GET") and len(self.served.projects()) > 1:
            raise InvalidInput("Say which project this is for.", "Add ?project=NAME; /api/projects lists them.")

    def open(self) -> Continuum:
        """Open the request's project."""
        return self.served.open(self._project, self._warnings)

    def __call__(self, work: Callable[[Continuum], object]) -> Response:
        """Answer with what `work` returns or raises."""
        taken = _fields_of(self._endpoint)
        try:
            return envelope(200, work(self.open()), list(self._warnings.messages), taken)
        except ContinuumError as error:
            return failure(error, list(self._warnings.messages), taken)


Calling = Annotated[Call, Depends()]


def _fields_of(endpoint: Callable[..., object]) -> set[str]:
    """Return the names of a route's own parameters and of the fields of its body."""
    names = set()
    for name, parameter in signature(endpoint).parameters.items():
        names.add(name)
        for kind in (parameter.annotation, *get_args(parameter.annotation)):
            names.update(getattr(kind, "model_fields", ()))
    return names


def envelope(status: int, outcome: object, warnings: list[str], taken: Collection[str] = ()) -> Response:
    """Return a result or an error, for a route that takes the fields `taken`."""
    text = as_json(outcome, warnings, partial(as_field, taken=taken))
    return Response(text.encode(errors="replace"), status, media_type="application/json")


def failure(error: ContinuumError, warnings: list[str], taken: Collection[str] = ()) -> Response:
    """Return an error, with the status that its kind has."""
    return envelope(_STATUS_OF_CODE.get(error.code) or _STATUS_OF_EXIT[error.exit_status], error, warnings, taken)


def refusal(status: int, code: str, message: str, remedy: str = "") -> Response:
    """Return an error of HTTP's own."""
    error = ContinuumError(message, remedy)
    error.code = code
    return envelope(status, error, [])
