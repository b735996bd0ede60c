"""python -m benchmarks.figures {development,held-out} [--failures]"""

import argparse
import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")
django.setup()

from benchmarks.figures.cases import scenarios  # noqa: E402
from benchmarks.figures.scoring import Score, score  # noqa: E402

parser = argparse.ArgumentParser(prog="python -m benchmarks.figures")
parser.add_argument("part", choices=["development", "held-out"])
parser.add_argument("--failures", action="store_true", help="list them (development only)")
options = parser.parse_args()
if options.failures and options.part == "held-out":
    parser.error("the held-out part is only ever scored; reading its failures would spoil it")

scores = [(s.large, score(s)) for s in scenarios(options.part)]
whole = sum((each for _large, each in scores), Score())
print(f"{options.part}: {whole}")
print(f"  with 1,000 rows: {sum((each for large, each in scores if large), Score())}")
if options.failures:
    print(*(f"marked {line}" for line in whole.marked), sep="\n")
    print(*(f"missed {line}" for line in whole.missed), sep="\n")
