"""Sending a large body without holding it in memory."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


class Download(StreamingHttpResponse):
    """A file to save, from an ordinary iterator of blocks."""

    def __init__(self, blocks: Iterator[bytes], name: str, content_type: str) -> None:
        super().__init__(blocks, content_type)
        self["Content-Disposition"] = str(content_disposition_header(True, name))
        self["Cache-Control"] = "private, no-store"

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Under ASGI, Django would first read the whole of such an iterator into a list.
        blocks = iter(self)
        while (block := await sync_to_async(lambda: next(blocks, None))()) is not None:
            yield block
