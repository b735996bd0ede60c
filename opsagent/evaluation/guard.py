from conversations.models import Turn
from tools.common.errors import ToolError
from tools.interceptors import Interceptor
from tools.registry import Context, Effect, Tool

# The mark is on the turn's row, because any process may come to drive the turn.
CLIENT_ID = "opsagent evaluate"


class NoWrites(Interceptor):
    """An evaluation changes nothing, even through a tool that needs no approval."""

    def before(self, context: Context, tool: Tool) -> None:
        if tool.effect == Effect.READ:
            return
        if Turn.objects.filter(pk=context.execution.scope, client_id=CLIENT_ID).exists():
            raise ToolError("read_only", "Nothing may be changed here. Answer from queries alone.")
