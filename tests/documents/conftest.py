import pytest

from tools.connectors.documents import indexing


@pytest.fixture(autouse=True)
def one_slice(monkeypatch):
    """Reading gives way to other work, so a busy machine would leave files for a later job."""
    monkeypatch.setattr(indexing, "SLICE_SECONDS", float("inf"))
