import asyncio
import gc
import signal
import sys
from contextlib import ExitStack
from threading import Thread, Timer
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from conversations import llm
from opsagent import garbage, migrated
from opsagent.pooling import use_pool
from opsagent.processes import own_command, supervised
from tools.common import jobs
from tools.results import files

MAX_FRAME_BYTES = 4 * 2**20  # both ways; the consumer refuses far shorter ones politely
QUIET_SECONDS = 1  # for the first page, before what only a question needs is loaded


class Command(BaseCommand):
    help = "Serve the page, the API and the sockets. In embedded mode, run the worker and beat too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from daphne.endpoints import build_endpoint_description_strings

        from opsagent.asgi import application
        from opsagent.server import PacedServer

        if not migrated.is_up_to_date():
            raise CommandError("The database is not up to date. Run `opsagent migrate` first.")
        connection.close()
        use_pool()  # only now, as a pool would hide why it cannot connect
        jobs.send_in_background()
        files.write_large_files_with(own_command("write_export"))
        children = ExitStack()

        def listening() -> None:
            self.stdout.write(f"Serving on http://{host}:{port}/")
            self.stdout.flush()
            preparing = Timer(QUIET_SECONDS, _prepare_for_questions)
            preparing.daemon = True
            preparing.start()
            if settings.EMBEDDED:
                children.enter_context(supervised(*own_command("worker")))
                children.enter_context(supervised(*own_command("beat")))

        server = PacedServer(
            application,
            ready_callable=listening,
            endpoints=build_endpoint_description_strings(host=host, port=port),
            request_buffer_size=2**20,  # Django visits a thread for each piece of a large body
            websocket_max_message_size=MAX_FRAME_BYTES,
            websocket_max_frame_size=MAX_FRAME_BYTES,
        )
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # until Twisted takes it over
        garbage.put_off()
        Thread(target=garbage.collect_forever, name="garbage", daemon=True).start()
        with children:
            server.run()
        # Connections and tasks that are still open end with the process, which is no fault.
        asyncio.get_event_loop().set_exception_handler(lambda *_: None)
        if not server.listening_addresses:
            raise CommandError(f"Could not listen on {host}:{port}. Choose another with --port.")


def _prepare_for_questions() -> None:
    llm.prepare()
    gc.freeze()
