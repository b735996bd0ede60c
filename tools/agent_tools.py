from django.utils.translation import gettext_lazy as _

from tools import Context, Effect, tool
from tools.executor import batches  # noqa: F401  (batches registers its tool)
from tools.registry import Placeholders
from tools.toolbox import MAX_FOUND, toolbox_for


@tool(effect=Effect.READ, title=_("Check the time"), granted=True, rank=30)
def current_time(context: Context) -> dict[str, str]:
    """The user's local date and time."""
    now = context.now
    return {
        "time": now.isoformat(timespec="seconds"),
        "weekday": f"{now:%A}",
        "zone": str(now.tzinfo),
    }


@tool(
    effect=Effect.READ,
    title=_("Look for a tool"),
    granted=True,
    rank=999,
    placeholders=Placeholders.KEEP,
)
def find_tools(context: Context, search: str) -> dict[str, object]:
    """Many more tools exist than are listed. Find them by keywords (try English and Chinese)."""
    found = toolbox_for(context.user.pk).search(search, MAX_FOUND)
    return {"tools": [{"name": t.name, "description": t.description[:200]} for t in found]}
