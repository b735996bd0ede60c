from types import SimpleNamespace
from unittest.mock import patch

from tools import interceptors
from tools.context import Context
from tools.masking import known
from tools.models import Execution


def test_arguments_are_blanked_by_their_names_and_in_names_that_are_not_the_tools(user):
    known.learn("test", "", [known.Value("NAME", "Zebulon Quist")])
    call = Execution(arguments={"receiver_name": "Olga Quillan", "Zebulon Quist": 20})
    tool = SimpleNamespace(name="ship", parameters={"properties": {"receiver_name": {}}})

    with patch.object(interceptors, "log") as log:
        interceptors.Audit().after(Context(call, user), tool, None)

    assert log.info.call_args.kwargs["arguments"] == '{"receiver_name":"[NAME]","[NAME]":20}'
