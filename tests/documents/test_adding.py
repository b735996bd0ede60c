import io
import zipfile
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.documents.files import add, pdf, texts_for, word
from tests.support.waiting import wait_for
from tools.connectors.documents import index, indexing, library, reading
from tools.connectors.documents.models import Document, FilePart, Passage, Version

LIST = "/admin/documents/document/"


def test_an_admin_uploads_several_files_and_sees_their_states(login, make_user, user, ops):
    client = login(make_user("root", is_staff=True, is_superuser=True))

    def upload(files, **fields):
        given = [SimpleUploadedFile(*file) for file in files.items()]
        return client.post(f"{LIST}add/", {"uploads": given, "groups": [ops.pk], **fields})

    files = {"fees.pdf": pdf("", "", "Toasters ship free."), "a.xls": b"1", "empty.txt": b""}
    assert upload(files | {"退货.txt": b"Kettles: no."}).status_code == 302
    assert client.get(f"{LIST}?state=waiting").context["cl"].result_count == 2
    indexing.work_a_while()

    page = client.get(LIST).text
    for said in ("may be scans: 1–2.", "This kind of file is not read", "It holds no text"):
        assert said in page
    assert texts_for(user, "toaster") == ["Toasters ship free."] and not FilePart.objects.exists()
    assert "Already added: 退货.txt" in upload({"退货.txt": b"Kettles: yes."}).text
    upload({"退货.txt": b"Kettles: yes."}, replace="on")
    assert texts_for(user, "kettle") == ["Kettles: no."]
    document = Document.objects.get(name="退货")
    change = {
        "name": "Returns",
        "groups": [ops.pk],
        "file": SimpleUploadedFile("b.md", b"Kettles!"),
    }
    assert client.post(f"{LIST}{document.pk}/change/", change).status_code == 302
    indexing.work_a_while()
    assert texts_for(user, "kettle") == ["Kettles!"]
    client.post(f"{LIST}{document.pk}/delete/", {"post": "yes"})
    assert texts_for(user, "kettle") == []


def test_a_folder_is_added_past_the_files_that_fail(tmp_path, user, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_MB", 1)
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "returns.docx").write_bytes(word("Returns", "Kettles: 14 days."))
    (tmp_path / "inner" / "~$returns.docx").write_bytes(b"Word's lock")
    (tmp_path / "big.txt").write_bytes(b"a" * (2**20 + 1))
    for spelt in (tmp_path, tmp_path / "inner" / ".."):
        with pytest.raises(CommandError, match="1 of 2 files"):
            call_command("add_documents", spelt, "--group=ops", stderr=(said := io.StringIO()))
        assert "big.txt: It is larger than" in said.getvalue()
    assert texts_for(user, "kettles") == ["Kettles: 14 days."]
    assert Version.objects.count() == 2


def test_a_file_that_has_left_its_folder_is_not_searched_until_it_is_back(tmp_path, user):
    def add_folder():
        call_command("add_documents", folder, stdout=(said := io.StringIO()))
        return said.getvalue(), sorted(texts_for(user, "kettles"))

    (folder := tmp_path / "rules").mkdir()
    add(old := folder / "old.txt", "Kettles: 30 days.")
    add(folder / "new.txt", "Kettles: 14 days.")
    add(beside := tmp_path / "rules.txt", "Kettles: ask.")
    old.unlink(), beside.unlink()

    said, found = add_folder()

    assert "old.txt: it is gone" in said and found == ["Kettles: 14 days.", "Kettles: ask."]
    assert "gone" not in add_folder()[0].replace(str(folder), "")
    old.write_text("Kettles: 30 days.")
    assert "Kettles: 30 days." in add_folder()[1]  # for the groups that it had


def test_a_crash_is_made_up_for_but_not_for_ever(user, ops, monkeypatch):
    def crash(times):
        with monkeypatch.context() as patch:
            patch.setattr(index, "add", lambda *_: 1 / 0)
            for _ in range(times):
                with pytest.raises(ZeroDivisionError):
                    indexing.work_a_while()
                indexing.work_a_while()  # the lease still holds
                clock.shift(timedelta(minutes=1))
        indexing.work_a_while()

    document = library.document_from("a.txt")
    with time_machine.travel(timezone.now()) as clock:
        library.add_file(document, "a.txt", io.BytesIO(b"Kettles: yes."), [ops])
        crash(1)
        library.add_file(document, "a.txt", io.BytesIO(b"Kettles: no."))
        crash(indexing.MAX_ATTEMPTS)
    assert texts_for(user, "kettles") == ["Kettles: yes."] and Passage.objects.count() == 1
    assert "interrupted" in library.report(document.versions.all())


@pytest.mark.slow
@pytest.mark.parametrize("megabytes", [100, 600])
def test_a_bomb_is_reported(megabytes, tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("word/document.xml", "w") as xml,
    ):
        xml.write(b"<document>")
        for _ in range(megabytes):
            xml.write(b"<p/>" * 2**18)
    with pytest.raises(CommandError):
        call_command("add_documents", tmp_path)
    assert Version.objects.get().problem == "too_heavy"


FIND = """
from opsagent.accounts.models import User
from tools.connectors.documents import access, search
user = User.objects.get(username="mei")
print([p.text for p in search.search(user, access.granted_to(user), "kettle 退货", 5).passages])
"""
STORE = """
import io
from django.contrib.auth.models import Group
from tools.connectors.documents import library
file, groups = io.BytesIO("可以退货".encode()), Group.objects.filter(name="ops")
library.add_file(library.document_from("b.txt"), "b.txt", file, groups)
"""


@pytest.mark.slow
def test_on_sqlite_a_backup_and_a_new_key_carry_the_index_and_waiting_files(
    embedded_site, tmp_path
):
    site, home = embedded_site, tmp_path / "home"
    (tmp_path / "a.pdf").write_bytes(pdf("Kettles: yes."))
    site.manage("add_user", "mei", "--group", "ops")
    site.manage("add_documents", str(tmp_path / "a.pdf"), "--group", "ops")
    site.manage("shell", "-c", STORE)  # and no worker was told
    site.manage("backup", str(tmp_path / "backup"))
    for file in home.glob("db.sqlite3*"):
        file.unlink()
    site.manage("restore", "--no-hold", str(tmp_path / "backup"))
    site.manage("rotate_key")
    assert "['Kettles: yes.']" in site.manage("shell", "-c", FIND).stdout
    site.serve()
    wait_for(lambda: "可以退货" in site.manage("shell", "-c", FIND).stdout, 60)
