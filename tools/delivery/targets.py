from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tools.common.errors import Refusal
from tools.common.users import User
from tools.delivery.models import Target


def targets_for(user: User) -> QuerySet[Target]:
    return Target.objects.filter(groups__user=user.pk).distinct()


def target_named(user: User, name: str) -> Target:
    granted = targets_for(user)
    if target := granted.filter(name=name.strip()).first():
        return target
    names = ", ".join(granted.values_list("name", flat=True)) or _("none")
    detail = _(
        "%(user)s may not send to “%(name)s”. Only an admin can add a target. Open: %(names)s."
    )
    raise Refusal("unknown_target", detail % {"user": user, "name": name, "names": names}, 403)
