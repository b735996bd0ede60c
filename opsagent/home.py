"""The folder that holds an installation's files."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def prepare_home(folder: str) -> Path:
    home = Path(folder).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "broker").mkdir(exist_ok=True)
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret.key"
    if not path.exists():
        # Linking is atomic, so processes that start together agree on one whole key.
        with NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
