import sys

from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError

from opsagent.monitoring import actor


def main() -> None:
    arguments = ["opsagent", *sys.argv[1:]]
    actor.command = " ".join(arguments[:2])
    try:
        execute_from_command_line(arguments)
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in arguments:
            raise
        cause = str(error).partition("\n")[0]
        sys.exit(f"{cause}\nIs DATABASE_URL right, and has `opsagent migrate` been run?")


if __name__ == "__main__":
    main()
