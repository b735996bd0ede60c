"""One file, so that a parallel run still starts each installation once."""

import json
import re
import shutil
from datetime import datetime

import pytest
from cryptography.fernet import InvalidToken

from tests.support import servers
from tests.support.model import calls, says, together
from tests.support.site import ROOT
from tests.support.waiting import wait_for
from tests.upgrade import formats, world
from tests.upgrade.browser import links, words
from tests.upgrade.installation import Installation, last_call
from tools.common.fields import cipher_of

NOT_COMPARED = {
    "next_runs",  # they follow the calendar, not the moved times
}
# Field, old value, new value. CHANGELOG.md tells of each.
CHANGED = [
    ("title", "run_sql", "Query data"),
    ("title", "run_saved_query", "Run a saved query"),
    ("title", "Read more rows", "Show rows"),
]
DONE = says("Done.")
LIST_TASKS = """from celery import current_app
current_app.loader.import_default_modules()
print(*current_app.tasks)"""


def recorded(site, name, user="mei"):
    """A named turn, as the release gave it."""
    path = f"/api/turns/{site.recording['turns'][name]['id']}/"
    return site.recording["answers"][user][path]["body"]


def recorded_turns(site):
    for user, answers in site.recording["answers"].items():
        yield from ((user, a["body"]) for path, a in answers.items() if "/turns/" in path)


def differences(old, new, at=""):
    """A field that only `new` has does not count."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - NOT_COMPARED:
            yield from differences(old[key], new.get(key, "(missing)"), f"{at} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{at} {index}")
    elif old != new and (at.rpartition(" ")[2], old, new) not in CHANGED:
        yield f"{at}: {old!r} became {new!r}"


def outcomes(turn):
    """Each call's error code, or else its status."""
    return [(call["error"] or {}).get("code", call["status"]) for call in turn["executions"]]


def select(site, sql):
    with formats.connect(site.environment["DATABASE_URL"]) as database:
        return {value for (value,) in database.execute(sql)}


# Everything opens


def test_the_api_gives_every_answer_that_the_release_gave(site):
    assert list(differences(site.recording["answers"], site.answers)) == []


def test_every_released_table_keeps_its_name(site):
    released = set(re.findall(r'(?m)^CREATE TABLE (?:public\.)?"?(\w+)', site.dump))
    sqlite = site.environment["DATABASE_URL"].startswith("sqlite")
    listing = "name FROM sqlite_master" if sqlite else "tablename FROM pg_tables"

    assert "scheduling_target" in released
    assert released - select(site, f"SELECT {listing}") == set()


def test_every_chat_page_shows_its_turns(site):
    pages = {}
    for user, turn in recorded_turns(site):
        if (session := turn["session"]) not in pages:
            pages[session] = words(site.browser(user).open(f"/chat/{session}/"))
        assert words(turn["question"]) in pages[session]


def test_an_answer_keeps_its_marks_its_sources_and_its_figures_dialogs(site):
    turn, mei = recorded(site, "figures"), site.browser("mei")
    page = mei.open(f"/chat/{turn['session']}/")
    buttons = re.findall(r'<button class="figure"[^>]* value="(\d+)"[^>]*>([^<]*)', page)
    dialogs = {text: mei.open(f"/parts/turns/{turn['id']}/figures/{n}/") for n, text in buttons}
    table = mei.open(re.search(r'src="(.*?)"', dialogs["6,466"])[1].replace("&amp;", "&"))

    assert list(dialogs) == ["9,699", "6,466", "16,165"]
    assert turn["figures"][2]["formula"] in words(dialogs["16,165"])
    assert re.findall(r"<mark>([^<]*)", table) == ["6,466"]
    assert "Returns came to 73,519 [unverified]." in words(page)
    assert "We had [unverified] visitors." in words(page)
    assert re.search(r'<button class="withheld"[^>]* value="48,213"', page)
    assert re.search(f'<a href="{world.SOURCE_PAGE["url"]}"[^>]*>报道', page)


def test_a_chart_and_an_export_open_at_their_stored_addresses(site):
    turn, mei = recorded(site, "figures"), site.browser("mei")
    chart, export = (call["attachment"]["url"] for call in turn["executions"][1:])
    page = mei.open(f"/chat/{turn['session']}/").replace("&amp;", "&")

    assert chart in page and export in page
    assert all(label in words(mei.open(chart)) for label in ("Sales", "CN", "EU"))
    assert mei.http.get(export).content.startswith(b"PK")


def test_masking_and_the_row_rule_hold_for_old_and_new_queries(site):
    phone, query = world.PHONES["A-0"], calls("run_sql", sql="SELECT code, phone FROM orders")
    rows = {}
    for user, name in [("mei", "unmasked"), ("tom", "masked")]:
        page = site.browser(user).open(f"/chat/{recorded(site, name, user)['session']}/")
        assert (phone in page) == (user == "mei")
        [call] = site.ask("Phones again", query, DONE, user=user)["executions"]
        rows[user] = dict(site.api(user).get(f"/api/results/{call['result_id']}/")["rows"])

    assert rows["mei"] == world.PHONES
    assert list(rows["tom"]) == ["A-0", "A-3", "A-6", "A-9"]
    assert not set(rows["tom"].values()) & set(world.PHONES.values())
    assert not any(phone in request.text for request in site.model.requests)


def test_a_revoked_right_closes_an_old_result(site):
    root = site.browser("root")
    result = f"/api/results/{recorded(site, 'archive', 'root')['executions'][0]['result_id']}/"
    assert site.read("root", result)["status"] == 200

    root.submit(root.find("Groups", "archivists").replace("change", "delete"), post="yes")

    assert site.read("root", result)["status"] == 403


def test_every_admin_list_opens_and_so_does_a_record_of_each(site):
    root = site.browser("root")
    index = links(root.open("/admin/")).values()
    lists = {path for path in index if re.fullmatch(r"/admin/\w+/\w+/", path)}
    records = [re.findall(f'href="({path}[^/"]+/change/)', root.open(path))[-1:] for path in lists]

    assert sum(bool(root.open(path)) for found in records for path in found) >= 20


def test_admin_shows_the_change_log_and_a_turns_timeline(site):
    root, turn = site.browser("root"), recorded(site, "figures")
    changes = words(root.open(root.find("Configuration changes") + "?q=spare"))
    timeline = words(root.open(f"{root.find('Turns')}{turn['id']}/change/"))

    assert "opsagent add_target" in changes
    assert turn["executions"][0]["arguments"]["sql"] in timeline
    assert "Amounts are in yuan." in timeline  # the request, as it was sent
    assert "The figure check sent the draft back" in timeline
    assert turn["comment"] in timeline


def test_a_source_that_was_never_saved_again_decrypts(site):
    root = site.browser("root")

    assert re.search(r"archive\s*SQLite", words(root.open(root.find("Data sources"))))


def test_the_group_with_rights_on_targets_still_edits_them(site):
    tom = site.browser("tom")

    # Left blank, the stored address is decrypted and checked.
    tom.submit(tom.find("Delivery targets", "spare"), name="spare room", url="")

    assert tom.find("Delivery targets", "spare room")


# The open work finishes


@pytest.mark.parametrize(
    ("name", "approver", "refused", "path", "order"),
    [
        ("own card", "mei", {"tom": 404}, "/refund", "waiting"),
        ("second card", "tom", {"mei": 403}, "/credit", "second"),
    ],
)
def test_a_waiting_card_is_approved_and_runs_once(site, name, approver, refused, path, order):
    turn = recorded(site, name)
    call, approve = turn["executions"][0]["execution_id"], f"{last_call(turn)}approve/"
    assert call in site.browser(approver).open("/approvals/")
    assert {user: site.api(user).http.post(approve).status_code for user in refused} == refused

    ended = site.approve(turn, by=approver)

    assert (ended["status"], outcomes(ended)) == ("completed", ["succeeded"])
    assert site.api(approver).http.post(approve).status_code == 409
    [sent] = site.company.sent(path, order=order)
    assert sent.headers["idempotency-key"] == call
    if approver != "mei":
        wait_for(lambda: "tom approved" in str(site.api().get("/api/notices/")), 30, "the notice")


def test_an_unknown_write_blocks_its_twin_until_it_is_settled(site):
    twin = calls("refund", order="unknown", amount=20.5)
    assert outcomes(site.ask("Refund it anyway", twin, DONE)) == ["earlier_outcome_unknown"]

    site.api().post(f"{last_call(recorded(site, 'unknown'))}settle/", outcome="not_done")

    assert outcomes(site.approve(site.ask("Refund it now", twin, DONE))) == ["succeeded"]
    assert len(site.company.sent("/refund", order="unknown")) == 1


def test_a_write_that_the_release_did_is_known_as_a_repeat(site):
    [done] = recorded(site, "done")["executions"]
    [twin] = site.ask("Once more", calls("refund", order="done", amount=20.5), DONE)["executions"]

    assert twin["card"]["already_done"]["execution_id"] == done["execution_id"]


def test_an_old_chat_goes_on_with_its_summary_history_and_placeholders(site):
    old = recorded(site, "placeholder")

    def text_them(request):
        label = re.search(r"A-0: (\[PHONE_\w+\])", request.text)[1]
        return calls("notify", order="by label", phone=label)

    site.approve(site.ask("Text that customer", text_them, DONE, session=old["session"]))

    first = site.model.asked("Text that customer")[0]
    assert "Mei plans a tea fair." in first["messages"][0]["content"]
    assert old["question"] in first.text
    [sent] = site.company.sent("/notify", order="by label")
    assert sent.json["phone"] == world.PHONES["A-0"]


def test_the_service_and_the_mcp_server_get_their_old_credentials(site):
    turn = site.ask("Ask both", together(calls("crm_status"), calls("wiki_read")), DONE)

    assert outcomes(turn) == ["succeeded", "succeeded"]
    for path, token in [("/crm/status", "crm-token"), ("/mcp", "wiki-token")]:
        assert {r.headers["authorization"] for r in site.company.sent(path)} == {f"Bearer {token}"}


def test_the_batch_ends_with_no_row_sent_twice_and_none_lost(site):
    turn = site.api().wait(site.recording["turns"]["batch"])
    rows = site.api().get("/api/executions/", parent=turn["executions"][-1]["execution_id"])
    sent = [r.json for r in site.company.sent("/notify") if r.json["order"] in world.PHONES]

    assert turn["status"] == "completed"
    assert sorted(site.recording["notified"] + [s["order"] for s in sent]) == list(world.PHONES)
    assert all(each["phone"] == world.PHONES[each["order"]] for each in sent)
    statuses = [row["status"] for row in rows["results"]]
    assert statuses == 3 * ["succeeded"] + 4 * ["unknown"] + 3 * ["succeeded"]


def test_the_queued_scheduled_turn_is_answered_unattended_as_of_its_due_time(site):
    run = site.last_run(site.recording["schedules"]["prompt"])
    turn = site.api().get(f"/api/turns/{run['turn']}/")
    first, *_, last = site.model.asked("Morning report")

    assert (run["status"], turn["answer"]) == ("succeeded", "Good morning.")
    assert "whoami" in first.tools and not {"create_schedule", "set_name"} & set(first.tools)
    assert datetime.fromisoformat(last.result["now"]) == datetime.fromisoformat(run["due_at"])


def test_a_failed_evaluation_still_may_not_write_when_it_is_retried(site):
    turn = recorded(site, "evaluation")
    site.model.plays[turn["question"]] = calls("set_name", name="May"), DONE

    site.api().post(f"/api/turns/{turn['id']}/retry/")

    assert outcomes(site.api().wait(turn, "completed")) == ["read_only"]


def test_the_alert_reports_only_rows_that_it_had_not_seen(site):
    with formats.connect(f"sqlite:///{site.shop}") as shop, shop:
        shop.execute("INSERT INTO stock VALUES ('jasmine', 1)")

    assert site.run(site.recording["schedules"]["alert"])["status"] == "succeeded"

    [message] = site.company.delivered("alert")
    assert "jasmine" in message and "oolong" not in message


def test_a_query_and_an_action_run_on_their_old_approvals(site):
    for name in ("query", "action"):
        assert site.run(site.recording["schedules"][name])["status"] == "succeeded"

    [message] = site.company.delivered("query")
    assert "CN | 9699" in message
    assert len(site.company.sent("/refund", order="yearly")) == 1


def test_stored_periodic_tasks_are_registered_and_start_their_schedule(site):
    schedule = site.recording["schedules"]["periodic"]
    wait_for(lambda: len(site.runs(schedule)) > 1, 60, "beat")
    # Not in this process, as it sets Django up again, which resets the loggers.
    registered = site.manage("shell", "--verbosity=0", "--command", LIST_TASKS).stdout.split()

    stored = select(site, "SELECT task FROM django_celery_beat_periodictask")
    assert stored - set(registered) == set()
    assert site.last_run(schedule)["status"] == "succeeded"  # on the second person's old approval
    assert len(site.company.sent("/credit", order="hourly")) == 1


def test_a_companys_tools_and_interceptor_work_as_the_release_documented(site):
    attempts = {
        "succeeded": calls("whoami"),
        "too_much": calls("refund", order="large", amount=5000),
        "invalid_arguments": calls("refund", order="negative", amount=-1),
        "private_value": calls("translate", text="[PHONE_a]"),
        "timeout": calls("dawdle"),
    }
    retried_and_harmless = calls("translate", text="tea"), calls("set_name", name="Mei")
    turn = site.ask("Try them all", together(*attempts.values(), *retried_and_harmless), DONE)
    toms = site.ask("Credit as Tom", calls("credit", order="toms"), DONE, user="tom")
    [card] = site.ask("Show a card", calls("refund", order="new", amount=3), DONE)["executions"]
    whoami, *_, translated, renamed = site.model.asked("Try them all")[-1].tool_messages

    assert outcomes(turn) == [*attempts, "succeeded", "succeeded"]
    assert json.loads(whoami).items() >= {"user": "mei", "in_worker": True}.items()
    assert "TEA" in translated and "Renamed." in renamed
    assert outcomes(toms) == ["closed"]
    assert (card["title"], card["card"]["summary"]) == ("Refund an order", "Refund ¥3 on order new")
    wait_for(lambda: site.company.sent("/cancelled", cancelled=True), 30, "the tool to be told")


# The key was replaced, and the backup from before is restored


def test_the_old_key_opens_nothing_in_the_database_or_its_files(site):
    tokens = re.compile(rb"gAAAAA[\w=-]+")
    stored = [*select(site, "SELECT data FROM results_chunk"), *sqlite_files(site)]
    for column in (
        "value FROM tools_placeholder",
        "url FROM sql_source",
        "secret FROM tools_keyring",
    ):
        stored += [value.encode() for value in select(site, f"SELECT {column}")]
    found = {token for value in stored for token in tokens.findall(value)}

    assert len(found) > 20
    for token in found:
        with pytest.raises(InvalidToken):
            cipher_of(site.recording["secret_key"]).decrypt(token)


def sqlite_files(site):
    return [file.read_bytes() for file in site.folder.glob("db.sqlite3*")]


@pytest.fixture
def restored(site, tmp_path):
    """Another installation, with this one's key files and no database yet."""
    url, broker = f"sqlite:///{tmp_path}/db.sqlite3", site.environment["REDIS_URL"]
    if broker:
        url, broker = servers.postgres().new_database(), broker.removesuffix("/0") + "/1"
    changing = shutil.ignore_patterns("broker", "rights-*")
    shutil.copytree(site.folder / "home", tmp_path / "home", ignore=changing)
    with Installation(tmp_path, ROOT, DATABASE_URL=url, REDIS_URL=broker) as restored:
        restored.recording, restored.users = site.recording, site.users
        yield restored


@pytest.mark.slow
def test_the_backup_is_restored_sends_nothing_by_itself_and_carries_on(site, restored):
    restored.die_at("opsagent.safekeeping.restore._migrate_to", "restore", site.folder / "backup")
    # The configuration has changed since, so every account would be held.
    said = restored.manage("restore", "--no-hold", site.folder / "backup")
    assert "Restoring: 100%" in said.stderr and "9 writes are unknown" in said.stdout
    if restored.environment["REDIS_URL"]:
        restored.worker(concurrency=1)
        restored.start("beat")
    restored.serve()
    api, old = restored.api(), recorded(site, "placeholder")
    ticks = select(restored, "SELECT at FROM scheduling_heartbeat")
    wait_for(lambda: select(restored, "SELECT at FROM scheduling_heartbeat") - ticks, 60, "a tick")

    for name in ("own card", "second card"):
        turn = api.wait(site.recording["turns"][name])
        assert (turn["error"]["code"], turn["executions"][0]["status"]) == ("restored", "unknown")
    batch = api.wait(site.recording["turns"]["batch"])["executions"][-1]["attachment"]
    assert (batch["succeeded"], batch["unknown"]) == (3, 7)
    assert restored.read("mei", path := f"/api/turns/{old['id']}/") == site.answers["mei"][path]

    done, waited = (calls("refund", order=order, amount=20.5) for order in ("done", "waiting"))
    assert outcomes(restored.ask("Refund it", waited, DONE)) == ["earlier_outcome_unknown"]
    assert restored.ask("Once more", done, DONE)["executions"][0]["card"]["already_done"]
    assert restored.company.received == []

    def text_them(request):
        label = re.search(r"A-0: (\[PHONE_\w+\])", request.text)[1]
        return calls("notify", order="restored", phone=label)

    restored.approve(restored.ask("Text that customer", text_them, DONE, session=old["session"]))
    assert [sent.json["phone"] for sent in restored.company.received] == [world.PHONES["A-0"]]
