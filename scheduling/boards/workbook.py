"""A run as one workbook: an overview that names every block, then a sheet for each table."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from conversations.models import Turn
from scheduling.boards.showing import Shown
from tools.common.users import User
from tools.context import Context
from tools.masking import vault
from tools.models import Execution
from tools.results import cells, store
from tools.results.access import OWN
from tools.results.models import Column, Lineage, Result


def sheets_of(run: Turn, user: User, blocks: Sequence[Shown]) -> list[Result]:
    """For `results.files` or `results.export`. A block that failed is named, with the reason."""
    rows, tables = [], []
    for shown in blocks:
        figure, note = shown.headline, shown.error["detail"] if shown.error else ""
        number = next(store.iter_rows(shown.result))[0] if figure and shown.result else None
        if figure and shown.result:
            note = " ".join([figure.against, *shown.result.caveats]).strip()
        words = [figure.value, figure.change, note] if figure else ["", "", note]
        title, *words = vault.reveal([shown.title, *words], owner_id=user.pk)
        rows.append([title, shown.days, cells.as_number(number), *words])
        if shown.result and not figure:
            shown.result.query["title"] = shown.title
            tables.append(shown.result)
    read = [each for shown in blocks if shown.result for each in shown.result.inputs]
    overview = store.store_result(
        Context(Execution(execution_id=run.pk), user),
        [*map(Column, [_("Block"), _("Dates"), _("Value"), _("Figure"), _("Change"), _("Note")])],
        rows,
        inputs=read or [Lineage(kind=OWN, key=str(user.pk), origin=vault.TOOL_OUTPUT)],
        query={"title": _("Overview")},
    )
    return [overview, *tables]
