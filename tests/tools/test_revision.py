import pytest
from django.contrib.auth.models import Group, Permission

from tools.common.errors import ToolError
from tools.models import ToolPolicy
from tools.toolbox import toolbox_for


def may_echo(user):
    return toolbox_for(user.pk).tools["echo"].granted


def test_one_users_change_leaves_the_others_cached(user, make_user, ops):
    other = make_user("lin")
    cached = toolbox_for(other.pk)

    user.timezone = "Europe/Paris"
    user.save()
    user.user_permissions.add(Permission.objects.get(codename="unmask"))
    ops.user_set.remove(user)

    assert toolbox_for(other.pk) is cached
    assert toolbox_for(user.pk).user.timezone == "Europe/Paris"


@pytest.mark.parametrize(
    "revoke",
    [
        lambda user, group: user.groups.remove(group),
        lambda user, group: user.groups.clear(),
        lambda user, group: group.user_set.remove(user),
        lambda user, group: group.user_set.clear(),
        lambda user, group: Group.objects.all().delete(),
        lambda user, group: ToolPolicy.objects.get(name="echo").groups.clear(),
    ],
)
def test_a_right_is_gone_at_once_from_whichever_side_it_is_taken(user, ops, revoke):
    assert may_echo(user)
    revoke(user, ops)
    assert not may_echo(user)


def test_a_deleted_user_has_no_cached_tools(user):
    user_id = toolbox_for(user.pk).user.pk
    user.delete()
    with pytest.raises(ToolError, match="no longer active"):
        toolbox_for(user_id)
