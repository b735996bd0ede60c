"""What an admin sets up. Mei sees real values, Tom only European orders, and Root the archive."""

import json
import re
from html import unescape

CRM = {
    "openapi": "3.0.0",
    "info": {"title": "CRM", "version": "1"},
    "paths": {"/status": {"get": {"operationId": "status", "responses": {}}}},
}
TOOLS = ["refund", "notify", "set_name", "whoami", "translate", "dawdle"]


def by_commands(site):
    site.manage("migrate")
    for name, *options in [
        ("mei", "--group=ops", "--timezone=Asia/Shanghai"),
        ("tom", "--group=europe", "--group=dispatchers", "--timezone=Europe/Berlin"),
        ("root", "--group=archivists", "--admin"),
    ]:
        password, _, token = site.manage("add_user", name, *options).stdout.splitlines()
        site.users[name] = {"password": password.split()[-1], "token": token}

    shop, crm, ops = f"sqlite:///{site.shop}", site.folder / "crm.json", "--group=ops"
    crm.write_text(json.dumps(CRM))
    url = site.company.url
    for command in [
        ("add_source", "shop", shop, ops, "--unmask"),
        ("add_source", "shop", shop, "--group=europe"),
        ("add_source", "archive", shop, "--group=archivists"),
        ("add_service", "crm", crm, f"--base-url={url}/crm", "--credentials=crm-token", ops),
        ("add_mcp", "wiki", f"{url}/mcp", "--read-only", "--credentials=wiki-token", ops),
        ("add_target", "运营群", site.webhook, ops),
        ("add_target", "spare", site.webhook, ops),
        ("set_tool", "credit", "--approval=second", ops, "--group=europe"),
        *(("set_tool", tool, ops) for tool in TOOLS),
    ]:
        site.manage(*command)


def in_admin(site):
    root = site.browser("root")

    dispatchers = root.find("Groups", "dispatchers")
    rights = [pk for label, pk in root.choices(dispatchers).items() if "delivery target" in label]
    root.submit(dispatchers, name="dispatchers", permissions=rights)
    tom = root.find("Users", "tom")
    groups = [root.choices(tom)[name] for name in ("europe", "dispatchers")]
    flags = {"is_active": "on", "is_staff": "on"}
    root.submit(tom, username="tom", timezone="Europe/Berlin", groups=groups, **flags)

    tables = root.open(root.find("Data rights", "europe → shop"))
    rule = unescape(re.search(r'(?s)>orders</th>.*?href="(.*?)"', tables)[1])
    root.submit(rule, row_filter="region = 'EU'", row_note="European orders")

    saved = root.find("Saved queries") + "add/"
    root.submit(
        saved,
        source=root.choices(saved)["shop"],
        name="large_orders",
        title="Large orders",
        sql="SELECT code, amount FROM orders WHERE amount >= :least",
        approved="on",
        **{"parameters-TOTAL_FORMS": 1, "parameters-INITIAL_FORMS": 0},
        **{"parameters-0-name": "least", "parameters-0-type": "integer"},
    )
    instruction = root.find("Company instructions") + "add/"
    root.submit(instruction, title="Money", text="Amounts are in yuan.", enabled="on")


def periodic_task(site, schedule):
    """Through the shell, as admin has no page for it. A past start time makes it due at once."""
    code = f"""
from django.utils.timezone import now
from django_celery_beat.models import IntervalSchedule, PeriodicTask
PeriodicTask.objects.create(
    name="Hourly credit", task="scheduling.tasks.start_schedule", args="[{schedule}]",
    interval=IntervalSchedule.objects.create(every=1, period="hours"), start_time=now(),
)"""
    site.manage("shell", "--command", code)
