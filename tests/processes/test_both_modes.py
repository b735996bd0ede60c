"""The main job on real processes in both modes, and what is particular to embedded mode."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import Empty

import kombu
import psutil
import pytest

from tests.support.model import calls, says, together
from tests.support.site import Site
from tests.support.waiting import wait_for


@pytest.fixture(params=["embedded", "production"])
def installation(request, tmp_path):
    site = request.getfixturevalue("embedded_site" if request.param == "embedded" else "bare_site")
    if request.param == "production":
        site.worker()
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as shop:
        shop.executescript("CREATE TABLE orders(total); INSERT INTO orders VALUES (120), (35)")
    site.manage("add_source", "shop", f"sqlite:///{tmp_path}/shop.sqlite", "--group", "sales")
    return site


def two_calls_then_an_export(request):
    match request.tool_messages:
        case []:
            query = calls("run_sql", sql="SELECT SUM(total) AS revenue FROM orders")
            return together(query, calls("current_time"))
        case [rows, _time]:
            result_id = json.loads(rows)["result_id"]
            return calls("export_result", result_id=result_id, format="csv")
    return says("Revenue is ", "155.")


def test_from_question_through_a_worker_to_the_answer(installation, model):
    model.respond = two_calls_then_an_export
    web = installation.serve()
    api = installation.add_user("mei", "--group", "sales")

    with api.socket() as socket:
        socket.ask("Revenue? And export it")
        turn = socket.done()
    in_terminal = installation.manage("ask", "Once more", "--user", "mei")

    assert (turn["status"], turn["answer"]) == ("completed", "Revenue is 155.")
    assert [(call["tool"], call["status"]) for call in turn["executions"]] == [
        (tool, "succeeded") for tool in ("run_sql", "current_time", "export_result")
    ]
    assert turn["figures"][0]["source"]["execution_id"] == turn["executions"][0]["execution_id"]
    export = api.http.get(f"/api/results/{turn['executions'][0]['result_id']}/export.csv")
    assert export.content.decode("utf-8-sig").split() == ["revenue", "155"]
    assert in_terminal.stdout == "Revenue is 155.\n"

    children = psutil.Process(web.pid).children(recursive=True)
    web.kill()
    wait_for(lambda: not any(map(is_alive, children)), 30, "the children to end with their parent")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_embedded_broker_never_hands_out_half_a_message(tmp_path):
    def channel():
        folders = dict.fromkeys(["data_folder_in", "data_folder_out"], str(tmp_path))
        broker = kombu.Connection(transport="opsagent.broker:Transport", transport_options=folders)
        return broker.channel()

    writer, reader, received = channel(), channel(), []
    with ThreadPoolExecutor() as threads:
        sending = threads.submit(lambda: [writer._put("tools", {"n": n}) for n in range(500)])
        while not sending.done() or reader._size("tools"):
            try:
                received.append(reader._get("tools")["n"])
            except Empty:
                continue

    assert sorted(received) == list(range(500))


def test_a_command_before_migrate_says_what_to_do(tmp_path):
    site = Site(tmp_path, OPSAGENT_HOME=str(tmp_path), DATABASE_URL="", REDIS_URL="")

    done = site.manage("add_user", "mei", check=False)

    assert done.returncode == 1
    assert "opsagent migrate" in done.stderr
    assert "Traceback" not in done.stderr
