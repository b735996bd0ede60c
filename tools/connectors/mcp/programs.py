"""The stdio servers of settings.MCP_STDIO_SERVERS. Each has a row that holds its tool list."""

from django.conf import settings
from django.contrib.auth.models import Group
from django.core import exceptions
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError, field_validator

from tools.common.errors import Problem
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote.verdicts import Rule


class Program(BaseModel, extra="forbid", defer_build=True):
    command: str
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    cwd: str | None = None
    groups: list[str] = []
    read_only: bool = False
    internal: bool = False
    deadline: int = Field(30, ge=10, le=600)
    success_rule: str = Field("", alias="success", max_length=500)
    failure_rule: str = Field("", alias="failure", max_length=500)

    @field_validator("success_rule", "failure_rule")
    @classmethod
    def is_rule(cls, text: str) -> str:
        try:
            Rule.parse(text)
        except exceptions.ValidationError as error:
            raise ValueError(error.messages[0]) from None
        return text


def program_named(name: str) -> Program:
    try:
        return Program.model_validate(settings.MCP_STDIO_SERVERS.get(name))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        detail = _("Its entry in OPSAGENT_MCP_STDIO is not valid. %s") % faults
        raise Problem("invalid_settings", detail) from None


def mirror_settings() -> None:
    """Make the rows agree with the settings, writing nothing where they already do."""
    McpServer.objects.filter(url="").exclude(name__in=settings.MCP_STDIO_SERVERS).delete()
    for name in settings.MCP_STDIO_SERVERS:
        server, _created = McpServer.objects.get_or_create(name=name)
        try:
            program = program_named(name)
        except Problem:
            continue  # refreshing it records the reason
        if not server.is_program:
            continue  # the name is taken by a server that an admin added
        wanted = program.model_dump(exclude={"command", "args", "env", "cwd", "groups"})
        wanted["personal"] = False  # a program is never told who asks
        if changed := [field for field, value in wanted.items() if getattr(server, field) != value]:
            vars(server).update(wanted)
            server.save(update_fields=changed)
        server.groups.set([Group.objects.get_or_create(name=group)[0] for group in program.groups])
