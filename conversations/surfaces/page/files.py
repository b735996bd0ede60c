"""The cards of a chat's files."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from conversations.models import Session
from conversations.surfaces.page.parts import Json, part
from tools.common.users import User
from tools.common.values import to_json
from tools.connectors.files import presenting, wording
from tools.connectors.files.models import Sheet

ENCODINGS = {"utf_8": "UTF-8", "gb18030": "GBK", "big5": "Big5", "cp1252": "Windows-1252"}
SHOWN_COLUMNS = 12


@part("chat/files.html")
def cards(request: HttpRequest, user: User, session_id: UUID) -> Json:
    session = get_object_or_404(Session, pk=session_id, user=user)
    sheets = presenting.listed(session_id) if session.has_files else []
    types = {"text": _("Plain text"), "number": _("Numbers"), "date": _("Dates")}
    return {
        "cards": [_card(sheet, session) for sheet in sheets],
        "types": types | {"private": _("Private text")},
        "shown_columns": SHOWN_COLUMNS,
    }


def _card(sheet: Sheet, session: Session) -> Json:
    view = presenting.present(sheet)
    choices = view["choices"]
    types = {
        "integer": _("number"),
        "decimal": _("number"),
        "text": pgettext("type", "text"),
        "date": _("date"),
    }
    types |= {"datetime": _("date and time"), "boolean": _("yes or no")}
    labels = {"date_order": _("Dates"), "decimal_mark": _("Numbers"), "encoding": _("Encoding")}
    menus = wording.conventions() | (
        {"encoding": ENCODINGS} if sheet.reading["is_delimited"] else {}
    )
    labels |= {"hidden_rows": _("Hidden rows"), "total_rows": _("Kept rows that look like totals")}
    menus |= wording.row_choices()
    if "hidden_rows" not in choices:
        del menus["hidden_rows"]
    return {
        **view,
        "was_asked": session.turn_count > sheet.after_turn,
        "may_correct": bool(sheet.upload_id),
        "columns": [
            {
                **column,
                "type": types.get(column["type"], pgettext("type", "time")),
                "chosen": choices.get("types", {}).get(column["letter"], ""),
            }
            for column in view["columns"]
        ],
        "remarks": [
            {**each, "options": [(o["label"], to_json(o["choices"])) for o in each["options"]]}
            for each in view["remarks"]
        ],
        "menus": [(name, labels[name], menu, choices.get(name)) for name, menu in menus.items()],
    }
