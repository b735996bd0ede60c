"""A file in a chat: its results, what the model is told, corrections and removal."""

import io
import zipfile
from datetime import timedelta
from itertools import islice, product

import pytest
from django.utils import timezone

from conversations import actions
from tests.files.support import NAMES, attach, read, workbook
from tests.support.chat import Chat
from tests.support.model import calls, says
from tools.common.errors import Problem, Refusal
from tools.connectors.files import privacy, tasks
from tools.connectors.files.models import Part, Sheet, Upload
from tools.connectors.files.reading import BATCH_ROWS
from tools.connectors.files.reading.shapes import MAX_BYTES
from tools.masking import vault
from tools.models import Execution
from tools.results import keeping
from tools.results.models import Result
from tools.results.names import Names
from tools.toolbox import toolbox_for

PHONES = [13900000100 + n for n in range(12)]
AMBIGUOUS = "day,amount\n01/02/2026,10.50\n03/04/2026,20.25\nTotal,30.75"


def sent(model):
    return " ".join(request.text for request in model.requests)


def test_a_user_with_no_database_uses_a_masked_workbook(make_user, login, model, settings):
    settings.FOLLOW_UPS = False
    user = make_user("new", groups=[])
    chat, client = Chat(user), login(user)
    assert not toolbox_for(user.pk).tools["read_result"].granted
    people = [[n, p, f"{n}要求退款", 10.5] for n, p in zip(NAMES, PHONES, strict=True)]
    sheets = {"退款": [["客户", "手机", "摘要", "金额"], *people], "空": []}
    sheets["Peter Brown"] = [["city", "Alice Johnson", "city", None], ["Leeds", 1, 2, 3]]
    data = workbook(hidden=["Peter Brown"], **sheets)

    reply = attach(client, chat.session, data, "马建国的对账单.xlsx", client_id="once")

    assert reply.status_code == 201
    first, second = reply.json()["results"]
    assert (first["name"], first["title"], first["row_count"]) == (
        "r1",
        "马建国的对账单.xlsx · 退款",
        12,
    )
    assert [c["name"] for c in second["columns"]] == ["city", "column_B", "city_2", "column_D"]
    assert [remark["kind"] for remark in second["remarks"]] == ["hidden"]
    assert attach(client, chat.session, data, client_id="once").json() == reply.json()
    assert not chat.session.turns.exists()
    rows = client.get(f"/api/results/{first['id']}/").json()["rows"]
    assert rows[0] == ["张伟", "13900000100", "张伟要求退款", "10.5"]

    model.script(calls("read_result", result_id="r1"), says("It is [126](=sum(r1.金额))."))
    turn = chat.send("How much did 孙丽 and the others get?")

    assert (turn["answer"], turn["figures"][0]["supported"]) == ("It is 126.", True)
    assert (
        '"name":"r1"' in model.requests[-1].question
        and '"rows":[["[NAME_' in model.requests[-1].question
    )
    private = [*NAMES, *map(str, PHONES), "马建国", "Peter", "Alice"]
    assert [value for value in private if value in sent(model)] == []
    audited = Execution.objects.filter(tool="read_file").values_list("arguments", "output")
    assert len(audited) == 2 and not any(value in str(list(audited)) for value in private)
    assert "126" in client.get(f"/parts/turns/{turn['id']}/figures/0/").text

    model.script(says("Still [12](=count(r1))."))
    assert chat.send("And how many?")["figures"][0]["supported"]
    assert (
        '"name":"r1"' in model.requests[-1].question and '"rows"' not in model.requests[-1].question
    )
    assert login(make_user("li")).get(f"/api/results/{first['id']}/").status_code == 404


def test_a_correction_closes_the_reading_that_answers_cited(chat, login, model, settings):
    settings.FOLLOW_UPS = False
    client, files = login(chat.user), f"/api/sessions/{chat.session.pk}/files/"

    def correct(result, changes):
        return client.patch(f"{files}{result}/", changes, "application/json")

    [first] = attach(client, chat.session, AMBIGUOUS).json()["results"]
    asked, left_out = first["remarks"]
    assert [o["label"] for o in asked["options"]] == [
        "Day first: 2026-02-01",
        "Month first: 2026-01-02",
    ]
    assert left_out["text"].startswith("Left out as totals: row 4. The closing total equals")
    assert left_out["example"] == "Total 30.75"
    assert correct("r1", {"header_row": 9}).json()["code"] == "no_such_row"
    # Nobody has used it yet, so it keeps its name.
    second = correct(first["id"], {"types": {"amount": "text"}}).json()
    assert (second["name"], second["columns"][1]["type"]) == ("r1", "text")
    assert correct(first["id"], asked["options"][0]["choices"]).status_code == 409
    model.script(says("There are [2](=count(r1))."))
    assert chat.send()["figures"][0]["source"]["result_id"] == second["id"]
    assert "Which comes first in “day”?" in model.requests[-1].question

    third = correct("r1", asked["options"][0]["choices"] | {"types": {"B": None}}).json()

    assert (third["name"], [c["type"] for c in third["columns"]]) == ("r2", ["date", "decimal"])
    assert client.get(f"/api/results/{second['id']}/").json()["code"] == "withdrawn"
    assert "corrected or removed" in client.get(f"/parts/results/{second['id']}/").text
    assert "may be wrong" in client.get(f"/parts/sessions/{chat.session.pk}/files/").text
    model.script(says("[30.75](=sum(r1.amount))"), says("[30.75](=sum(r2.amount))"))
    assert chat.send()["figures"][0]["source"]["result_id"] == third["id"]
    assert "corrected how it is read: use r2" in sent(model)

    assert client.delete(f"{files}r2/").status_code == 204
    assert [each["state"] for each in client.get(files).json()["results"]] == [
        "corrected",
        "removed",
    ]
    assert not (Part.objects.exists() or Result.objects.filter(chunks__isnull=False).exists())
    assert Execution.objects.filter(tool="remove_file").count() == 1


def test_what_a_note_says_of_rows_may_be_passed_on(chat, login, model):
    lines = [f"{n},{'#REF!' if n > 30 else n * 1000}" for n in range(1, 48)]
    attach(login(chat.user), chat.session, "\n".join(["id,amount", *lines]))
    model.script(*[says("17 rows have errors, from rows 32, 33 and 34 on. 19 rows are odd.")] * 2)

    figures = chat.send()["figures"]

    assert [(each["text"], each["supported"]) for each in figures] == [("17", True), ("19", False)]


def test_the_last_name_of_a_long_sheet_is_masked_like_the_first(chat, login, model, monkeypatch):
    monkeypatch.setattr(privacy, "HELD_VALUES", 1_000)
    endings = islice(product("bdfgklmnprstvz", "aeiou", repeat=3), 2 * BATCH_ROWS + 1)
    names = [f"Ottilie Q{''.join(ending)}" for ending in endings]
    rows = [f"{name},{n},ok" for n, name in enumerate(names)]
    rows[0] = f"{names[0]},0,referred by {names[-1]}"
    attach(login(chat.user), chat.session, "\n".join(["customer name,amount,status", *rows]))
    model.script(says("No."))

    chat.send(f"Is {names[BATCH_ROWS + 1]} in it?")

    assert "referred by [NAME_" in sent(model)
    assert "Ottilie" not in sent(model)


@pytest.mark.parametrize(
    ("said", "sent_back"),
    [
        (
            "Sheet rows 1–2 (the title), 124 (the total, which adds up) and 126 were left out.",
            False,
        ),
        ("Sheet rows 1–2 (the title) and 125 (the total) were left out.", True),
        ("The header is row 3, and rows 4–123 were read.", False),  # which no note names
        ("Row 1 is a title, and 124 orders match.", True),
    ],
)
def test_an_answer_may_list_the_rows_that_a_note_names(said, sent_back, chat, login, model):
    rows = [["Statement"], ["December"], ["order", "day", "amount"]]
    rows += [[f"A{n}", "Monday", 1000.25 + n] for n in range(120)]
    rows += [["Total", None, sum(row[2] for row in rows[3:])], [], ["Made by finance"]]
    attach(login(chat.user), chat.session, workbook(Sheet1=rows))
    model.script(says(said), says("Some rows were left out."))

    assert (chat.send("What was read?")["answer"] != said) == sent_back


def test_what_is_made_from_a_file_is_shared_masked_and_closes_with_it(make_user, login, model):
    chat, reader = Chat(make_user("new", groups=[])), make_user("li")
    rows = "".join(f"\n{name},{phone},1.10" for name, phone in zip(NAMES, PHONES, strict=True))
    client, session = login(chat.user), f"/api/sessions/{chat.session.pk}"
    attach(client, chat.session, f"客户,手机,实收 金额{rows}")
    sql = (
        'SELECT 客户, r1."实收 金额" * 3 AS due FROM r1 JOIN r2 ON 手机 = "column_A" ORDER BY 手机'
    )
    model.script(calls("run_sql", sql=sql), says("Here."))
    [query] = chat.send("Who? " + "、".join(map(str, PHONES[1:])))["executions"]
    client.post(f"{session}/share/", {"users": ["li"], "groups": []}, "application/json")

    def read_by(user):
        return login(user).get(f"/api/results/{query['result_id']}/").json()

    assert (read_by(chat.user)["row_count"], read_by(chat.user)["rows"][0]) == (
        11,
        ["李娜", "3.30"],
    )
    assert read_by(reader)["rows"][0][0].startswith("[NAME_")
    assert login(reader).get(f"{session}/files/").status_code == 404

    login(chat.user).delete(f"{session}/files/r2/")

    assert [read_by(user)["code"] for user in (chat.user, reader)] == ["withdrawn"] * 2
    with pytest.raises(Refusal):  # nor does a handover open it again
        call = {"arguments": {"inputs": {"r1": {"result_id": query["result_id"]}}}}
        list(keeping.copy_kept(call, chat.user.pk, reader))


def test_an_upload_and_a_running_turn_never_share_a_name(chat, login):
    running = Names(chat.session.pk, is_new=True)
    [sheet] = attach(login(chat.user), chat.session, "id\n1").json()["results"]
    call = Execution.objects.get()
    call.pk, call.result_id = Upload().pk, Upload().pk
    call.save()

    assert (sheet["name"], running.give([call])) == ("r1", {call.pk: "r2"})

    Upload.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    tasks.expire_files()
    assert (Part.objects.count(), Sheet.objects.get().upload) == (0, None)


def test_a_pasted_list_becomes_a_result_once(chat, model, settings):
    settings.FOLLOW_UPS = False
    unknown = [f"Zq{chr(97 + n % 26)}{chr(97 + n // 26)}x Vrrl" for n in range(30)]
    phones = [str(13900000000 + 7 * n) for n in range(2_000)]
    text = "Who of these:\n{}\nis among these?\n{}".format("\n".join(unknown), "\n".join(phones))
    model.script(says("[2,000](=count(r2)) and [30](=count(r1))"))

    turn = chat.send(text, client_id="once")
    chat.send(text, client_id="once")

    assert turn["question"] == "Who of these:\n[Pasted list r1]\nis among these?\n[Pasted list r2]"
    assert [figure["supported"] for figure in turn["figures"]] == [True, True]
    assert Sheet.objects.count() == 2
    assert "Vrrl" not in sent(model) and phones[0] not in sent(model)


def test_a_phone_in_another_spelling_raises_no_question(chat, login):
    phones = ["138 0000 0341", *PHONES[1:]]
    lines = (f"{name} {phone}" for name, phone in zip(NAMES, phones, strict=True))

    actions.ask(chat.user, chat.session.pk, "\n".join(lines))

    [sheet] = login(chat.user).get(f"/api/sessions/{chat.session.pk}/files/").json()["results"]
    assert (sheet["row_count"], sheet["remarks"], sheet["columns"][1]["masked"]) == (12, [], True)


def test_a_delegated_task_cites_a_list_without_a_query_of_its_own(chat, model):
    model.script(
        calls("delegate", tasks=[{"question": "Count r1"}]),
        says("[12](=count(r1))"),
        lambda request: says(request.result["tasks"][0]["answer"]),
    )

    turn = chat.send("\n".join(map(str, PHONES)))

    assert (turn["answer"], turn["figures"][0]["supported"]) == ("12", True)


def test_a_zip_that_declares_too_much_is_not_unpacked():
    data = bytearray(workbook(S=[["a"], [1]]))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (2 * 10**9).to_bytes(4, "little")

    with pytest.raises(Problem) as refused:
        read(bytes(data))

    assert refused.value.code == "file_unpacks_too_large"


@pytest.mark.slow
def test_a_real_server_takes_a_paste_refuses_a_large_file_and_restores_the_rest(
    embedded_site, model, tmp_path
):
    site = embedded_site
    server, api = site.serve(), site.add_user("mei", "--group", "ops")
    model.script(says("[12](=count(r1))"))
    with api.socket() as socket:
        socket.ask("How many?\n" + "\n".join(map(str, PHONES)))
        assert socket.done()["figures"][0]["supported"]
    files = f"/api/sessions/{socket.session}/files/"
    for extra in (1, 2**20):  # the view refuses the first, and the server the second
        reply = api.http.post(files, files={"file": ("a.csv", bytes(MAX_BYTES + extra))})
        assert (reply.status_code, reply.json()["code"]) == (413, "file_too_large")
    api.http.post(files, files={"file": ("a.csv", AMBIGUOUS.encode())}).raise_for_status()
    site.kill(server)

    site.manage("backup", str(tmp_path / "backup"))
    for file in (tmp_path / "home").glob("db.sqlite3*"):
        file.unlink()
    assert "accounts: " in site.manage("restore", str(tmp_path / "backup")).stdout  # are held
    site.manage("give_back", "--all")
    site.manage("rotate_key")
    site.serve(api.port)

    corrected = api.http.patch(f"{files}r2/", json={"date_order": "dmy"}).json()
    assert api.get(f"/api/results/{corrected['id']}/")["rows"][0] == ["2026-02-01", "10.50"]


def far_cell():
    source, bomb = zipfile.ZipFile(io.BytesIO(workbook(S=[["a", "b"]]))), io.BytesIO()
    with zipfile.ZipFile(bomb, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'r="B1"', b'r="XFD1048576"'))
    return bomb.getvalue()


def repeated_rows():
    cell = '<table:table-cell table:number-columns-repeated="90" office:value-type="string">'
    row = f"{cell}<text:p>{'x' * 5_000}</text:p></table:table-cell>"
    table = f'<table:table-row table:number-rows-repeated="1000000">{row}</table:table-row>'
    with zipfile.ZipFile(bomb := io.BytesIO(), "w") as target:
        target.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        target.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        target.writestr("content.xml", f'<a><table:table table:name="S">{table}</table:table></a>')
    return bomb.getvalue()


@pytest.mark.parametrize(
    ("make", "status"),
    [
        (far_cell, 413),
        pytest.param(repeated_rows, 413, marks=pytest.mark.slow),
        (lambda: b"id,amount\n", 400),
    ],
)
def test_a_refused_file_leaves_nothing(chat, login, make, status):
    reply = attach(login(chat.user), chat.session, make(), "file.xlsx")

    assert (reply.status_code, set(reply.json())) == (status, {"code", "detail"})
    assert not (Result.objects.exists() or Upload.objects.exists() or Execution.objects.exists())


@pytest.mark.parametrize(
    ("label", "told"),
    [
        ("Ingrid Vantongeren refunds.xlsx", "[NAME] refunds.xlsx"),
        ("Oluwaseun_Adeyemi_2026.csv", "[NAME]_2026.csv"),
        ("MarySmith.csv · for Mr Price", "[NAME].csv · for Mr [NAME]"),
        ("Gwendolyn", "[NAME]"),
        ("Douyin Price, Tmall Global, UnitPrice, Postal Code, Georgia, Net Sales, Freight", None),
    ],
)
def test_a_rare_name_in_a_label_is_masked_and_a_brand_is_not(label, told, user):
    with vault.Masker(user, vault.OWN_WORDS) as masker:
        assert vault.without_labels(privacy.masked(label, masker)) == (told or label)


def test_files_are_said_once_to_come_with_their_own_question(chat, login, model, settings):
    settings.FOLLOW_UPS = False
    rows = [["city", "n"], ["Leeds", 1]]
    attach(login(chat.user), chat.session, workbook(One=rows, Two=rows))
    model.script(says("Stopped."), says("Fine."))
    chat.send("First")
    assert model.requests[0].text.count("with this question: r1, r2.") == 1
    chat.session.turns.update(status="stopped")

    chat.send("Second")

    assert "with this question" not in model.requests[-1].text
    assert "Leeds" in model.requests[-1].text
