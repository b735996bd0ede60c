"""python -m benchmarks.figures [development] [held-out] [--failures]"""

import os
import sys

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")
django.setup()

from benchmarks.figures.cases import halves  # noqa: E402
from benchmarks.figures.scoring import score  # noqa: E402

parts = halves()
for name in [name for name in parts if name in sys.argv] or parts:
    result = score(parts[name])
    print(f"{name}: {result}")
    print(f"  with 1,000 rows: {score([scenario for scenario in parts[name] if scenario.large])}")
    if "--failures" in sys.argv:
        print(*(f"  marked {line}" for line in result.marked), sep="\n")
        print(*(f"  missed {line}" for line in result.missed), sep="\n")
