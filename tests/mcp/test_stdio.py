import json
import sys
import threading

import psutil
import pytest

from conversations import actions
from tests.mcp import servers
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tests.support.waiting import wait_for
from tools import revision
from tools.connectors.mcp.models import McpServer
from tools.connectors.mcp.tasks import refresh_servers
from tools.toolbox import known_tools

SHOP = {
    "command": sys.executable,
    "args": [servers.__file__],
    "env": {"SHOP_TOKEN": "s3cret-token", "SHOP_WIKI": "https://wiki.example/"},
    "groups": ["ops"],
    "read_only": True,
    "deadline": 120,
}


def test_program_gets_only_its_own_settings_and_ends_on_stop(settings, chat, model, tmp_path):
    settings.MCP_STDIO_SERVERS = {"shop": SHOP}
    refresh_servers()

    seen = call_tool(chat.user, "shop_environment").output
    assert "https://wiki.example/" in seen
    assert "SHOP_TOKEN" in seen
    assert "s3cret" not in seen
    assert "OPENAI_API_KEY" not in seen
    assert not McpServer.objects.get().personal  # it is not told who asks

    trace = tmp_path / "pid"
    model.script(calls("shop_wait", trace_file=str(trace)))

    def stop_once_running():
        wait_for(lambda: trace.exists() and trace.read_text(), 100)
        actions.stop(chat.turn)

    threading.Thread(target=stop_once_running).start()
    assert chat.send()["status"] == "stopped"
    wait_for(lambda: not psutil.pid_exists(int(trace.read_text())))

    settings.MCP_STDIO_SERVERS = {}
    revision.bump()  # as a restart empties the cache
    assert "shop_wait" not in known_tools()
    refresh_servers()
    assert not McpServer.objects.exists()


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"command": "/no/such/program"}, "No such file"),
        ({"command": sys.executable, "args": ["-c", "pass"]}, "closed"),
        ({"comand": "x"}, "command: Field required"),
    ],
)
def test_admin_sees_why_a_program_fails_and_cannot_edit_it(
    settings, login, make_user, entry, reason
):
    settings.MCP_STDIO_SERVERS = {"broken": entry}
    refresh_servers()
    client = login(make_user("root", is_staff=True, is_superuser=True))
    page = f"/admin/mcp/mcpserver/{McpServer.objects.get().pk}/change/"

    assert reason in client.get(page).text
    assert client.post(page, {"name": "other", "read_only": 1}).status_code == 302
    server = McpServer.objects.get()
    assert (server.name, server.read_only, server.enabled) == ("broken", False, False)


def test_worker_lists_a_program_at_start_and_runs_its_writes(bare_site, chat, model):
    bare_site.environment["OPSAGENT_MCP_STDIO"] = json.dumps({"shop": SHOP | {"read_only": False}})
    bare_site.worker(1)
    bare_site.serve()
    wait_for(lambda: McpServer.objects.exclude(catalogue=[]).exists(), 100)
    client = bare_site.client(chat.user)
    model.script(calls("shop_refund", order="1"), says("Done."))

    turn = client.wait(client.ask("Refund it"), "waiting")
    client.post(f"/api/executions/{turn['executions'][0]['execution_id']}/approve/")

    assert client.wait(turn, seconds=100)["executions"][0]["status"] == "succeeded"
