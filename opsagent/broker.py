"""Embedded mode's broker: a folder with one file for each message."""

import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    """Kombu creates a file and then writes it; a worker that reads it in between dies."""

    supports_fanout = False  # its routing tables are files with the same fault, and we need none

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        unaddressed = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}")
        unaddressed.write_text(dumps(message))
        unaddressed.rename(f"{unaddressed}.{queue}.msg")


class Transport(filesystem.Transport):
    Channel = Channel
