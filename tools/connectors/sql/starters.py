from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tools.common.users import User
from tools.connectors.sql.models import Starter
from tools.connectors.sql.rights import catalogs_for

MAX_STARTERS = 6


def starters_for(user: User) -> list[str]:
    """Questions for an empty chat, in the active language and within the user's rights."""
    catalogs = catalogs_for(user)
    readable = {table.table for catalog in catalogs.values() for table in catalog.tables.values()}
    starters = Starter.objects.filter(source__name__in=catalogs, language__in=["", get_language()])
    questions = [
        starter.question
        for starter in starters.prefetch_related("tables")
        if readable.issuperset(starter.tables.all())
    ]
    return questions[:MAX_STARTERS] or ([_("What data can I ask about?")] if catalogs else [])
