"""python -m benchmarks.figures {development,held-out} [--failures]"""

import argparse
import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")
django.setup()

from benchmarks.figures.cases import files, scenarios  # noqa: E402
from benchmarks.figures.scoring import Score, score  # noqa: E402

parser = argparse.ArgumentParser(prog="python -m benchmarks.figures")
parser.add_argument("half", choices=["development", "held-out"])
parser.add_argument("--failures", action="store_true", help="list them (development only)")
options = parser.parse_args()
if options.failures and options.half == "held-out":
    parser.error("the held-out half is only ever scored; reading its failures would spoil it")

scores = [(path, s.large, score(s)) for path in files(options.half) for s in scenarios(path)]
whole = sum((each for _path, _large, each in scores), Score())
print(f"{options.half}: {whole}")
print(f"  with 1,000 rows: {sum((each for _path, large, each in scores if large), Score())}")
for file in files(options.half):
    print(f"  {file.name}: {sum((each for path, _large, each in scores if path == file), Score())}")
if options.failures:
    print(*(f"marked {line}" for line in whole.marked), sep="\n")
    print(*(f"missed {line}" for line in whole.missed), sep="\n")
