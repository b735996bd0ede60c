import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.utils import timezone
from filelock import FileLock, Timeout

from conversations.endpoints import choosing
from opsagent.demo import install, starter
from opsagent.demo.ports import HOST, free_port, wait_until_listening
from opsagent.demo.shop import generate
from opsagent.processes import own_command, supervised


class Command(BaseCommand):
    help = "Set up a sample shop with its users and tools, and serve it on this machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: sys.exit())
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(settings.HOME / "demo.lock", timeout=0))
                port = free_port(port)
            except Timeout:
                raise CommandError(f"A demo is already running in {settings.HOME}.") from None
            except (OSError, OverflowError) as error:
                advice = "Try --port 8080, or make demo PORT=8080."
                raise CommandError(f"Cannot use port {port} ({error}). {advice}") from None
            if install.is_in_real_use():
                raise CommandError(
                    "This installation has data sources of its own, and the demo would add "
                    "accounts to it. Set OPSAGENT_HOME to an empty folder, with no DATABASE_URL."
                )

            self.say(f"Preparing the sample shop in {settings.HOME}")
            call_command("migrate", verbosity=0)
            generate.bring_up_to(timezone.now())
            usual = choosing.default()
            needs_starter = usual.from_environment and not settings.MODEL_CONFIGURED
            install.install(small_model=usual.is_small or needs_starter)
            if needs_starter:
                self.start_model(stack)
            self.serve(stack, port)
            self.welcome(port, "the small starter model" if needs_starter else usual.model)
            try:
                while True:  # a signal that another thread took would not end an endless wait
                    time.sleep(1)
            finally:
                with suppress(OSError):  # the terminal may be gone
                    self.say("\nStopping, once the worker has finished what it is doing...")

    def start_model(self, stack: ExitStack) -> None:
        try:
            stack.enter_context(starter.running(self.say))
        except Exception as error:  # the solver, the hub and Ollama share no kind of error
            raise CommandError(
                f"Could not set up the starter model in {starter.cache_folder()}: {error}\n"
                "Run this again to resume, or set OPSAGENT_MODEL to use a model of your own."
            ) from error

    def serve(self, stack: ExitStack, port: int) -> None:
        """As children, which read the settings afresh and so find the starter model."""
        os.environ.setdefault("OPSAGENT_LOG_LEVEL", "WARNING")  # or logs bury the passwords
        commands = [["serve", "--port", str(port)]]
        if not settings.EMBEDDED:
            commands += [["worker"], ["beat"]]
        for command in commands:
            stack.enter_context(supervised(*own_command(*command), stdout=subprocess.DEVNULL))
        wait_until_listening(port)

    def welcome(self, port: int, model: str) -> None:
        self.say(f"\nopsagent is running at http://{HOST}:{port}/\n")
        for account in install.ACCOUNTS:
            password = install.current_password(account) or "(as you set it)"
            self.say(f"  {account.name:<10}{password:<19}{account.purpose}")
        self.say(f"\nAnswers come from {model}. Press Ctrl-C to stop.")

    def say(self, text: str) -> None:
        self.stdout.write(f"{text}\n")
        self.stdout.flush()
