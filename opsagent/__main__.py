import sys

from django.core.management import execute_from_command_line


def main() -> None:
    execute_from_command_line(["opsagent", *sys.argv[1:]])


if __name__ == "__main__":
    main()
