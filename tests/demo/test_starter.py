"""What surrounds the starter model. The model itself is too large for the suite."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unittest.mock import patch

import pytest

from opsagent.demo import starter
from tests.support.site import Site

WEIGHTS = bytes(range(256)) * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.reply(200, len(WEIGHTS))

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.starts.append(start)
        self.reply(206 if start else 200, len(WEIGHTS) - start)
        self.wfile.write(WEIGHTS[start:])

    def reply(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", length)
        self.end_headers()


@pytest.mark.parametrize(("had", "starts"), [(0, [0]), (1000, [1000]), (len(WEIGHTS), [])])
def test_a_download_fetches_only_what_is_missing(tmp_path, had, starts):
    file = tmp_path / "model.safetensors"
    file.write_bytes(WEIGHTS[:had])
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.starts = []
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        starter.download(f"http://127.0.0.1:{hub.server_port}/model.safetensors", file)
        hub.shutdown()

    assert file.read_bytes() == WEIGHTS
    assert hub.starts == starts


def test_the_size_is_stated_and_a_full_disk_refused_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(starter, "PEAK_GB", 10**9)
    said = []

    with pytest.raises(OSError, match="XDG_CACHE_HOME"), starter.running(said.append):
        pass

    assert "3.5 GB" in said[0]
    assert not any(path.is_dir() for path in starter.cache_folder().iterdir())


def test_other_terminals_use_the_running_starter_unless_they_have_a_model(tmp_path, settings):
    unconfigured, configured = Site(tmp_path, OPSAGENT_MODEL=""), Site(tmp_path)

    def model_of(site):
        names = "MODEL, s.MODEL_BASE_URL, s.SMALL_MODEL, s.MODEL_OPTIONS, repr(s.MODEL_API_KEY)"
        code = f"from django.conf import settings as s; print(s.{names})"
        return site.manage("shell", "--verbosity=0", "--command", code).stdout.strip()

    with patch.dict(os.environ), starter.published(4321):
        assert model_of(unconfigured) == (
            "opsagent-starter http://127.0.0.1:4321/v1 True "
            "{'temperature': 0, 'max_tokens': 500} ''"
        )
        assert model_of(configured).startswith("scripted ")
    assert not (settings.HOME / "starter.env").exists()
