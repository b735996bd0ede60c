import sys

from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError


def main() -> None:
    try:
        execute_from_command_line(["opsagent", *sys.argv[1:]])
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        cause = str(error).partition("\n")[0]
        sys.exit(f"{cause}\nIs DATABASE_URL right, and has `opsagent migrate` been run?")


if __name__ == "__main__":
    main()
