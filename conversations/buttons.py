"""Turns that a button starts. They make one planned call, and ask no model."""

from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import actions
from conversations.models import Origin, Turn
from tools.common.errors import Refusal, ToolError
from tools.common.users import User
from tools.connectors.sql import saved
from tools.executor.batches import for_each_row
from tools.masking import vault
from tools.models import Execution
from tools.shapes import PlannedCall


def run_saved_query(
    user: User, session_id: UUID, name: str, parameters: dict[str, str], client_id: str
) -> Turn:
    if not (query := saved.queries_for(user).get(name)):
        raise Refusal("not_found", _("That saved query is gone. Choose another."), 404)
    today = timezone.localdate(timezone=ZoneInfo(user.timezone))
    try:
        values = saved.values_for(query, parameters, today)
    except ToolError as error:
        raise Refusal(error.code, error.detail) from None
    shown = [f"{p.label or p.name}: {values[p.name]}" for p in query.parameters.all()]
    # Later turns show this call to the model, so what was typed is masked like a question.
    arguments = {"name": query.name, "parameters": vault.mask(user, parameters, vault.OWN_WORDS)}
    call = PlannedCall(tool="run_saved_query", arguments=arguments)
    return _start(user, session_id, "\n".join([query.title, *shown]), client_id, call)


def retry_rows(user: User, session_id: UUID, execution_id: UUID, client_id: str) -> Turn:
    """Propose a batch again. Its new card leaves out the rows that are done or in doubt."""
    batches = Execution.objects.filter(user=user, tool=for_each_row.__name__)
    if not (batch := batches.filter(pk=execution_id).first()):
        raise Refusal("not_found", _("This record no longer exists, or is not yours to see."), 404)
    call = PlannedCall(tool=batch.tool, arguments=batch.arguments | {"repeat": False})
    return _start(user, session_id, _("Retry the rows that were not done"), client_id, call)


def _start(user: User, session_id: UUID, text: str, client_id: str, call: PlannedCall) -> Turn:
    return actions.ask(user, session_id, text, client_id, origin=Origin.BUTTON, planned_call=call)
