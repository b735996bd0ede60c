"""python -m benchmarks.figures {development,held-out,FILE} [--failures]"""

import argparse
import os
from pathlib import Path

import django
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")
django.setup()

from benchmarks.figures.replay import answers_in  # noqa: E402
from benchmarks.figures.scoring import score  # noqa: E402
from conversations.figures import markup  # noqa: E402

TOKENIZER = "HuggingFaceTB/SmolLM3-3B"  # one that reads Chinese as hosted models do

parser = argparse.ArgumentParser(prog="python -m benchmarks.figures")
parser.add_argument("part", help="development, held-out, or a file that `record` wrote")
parser.add_argument("--failures", action="store_true", help="list them")
options = parser.parse_args()
own = Path(__file__).with_name(f"{options.part}.jsonl") if "/" not in options.part else None
path = own if own and own.exists() else Path(options.part)


def share(what: str, part: int, whole: int) -> None:
    print(f"{what}: {part} of {whole}" + f" ({part / (whole or 1):.2%})" * bool(whole))


total = score(answers_in(path))
share("Right answers sent back", len(total.challenged), total.right)
share("Answers with a mistake sent back", total.wrong_caught, total.wrong)
share("Spoilt figures caught", total.caught.total(), total.spoilt.total())
for kind, count in total.spoilt.items():
    share(f"  {kind}", total.caught[kind], count)
share("Caught with the citations stripped", total.caught_when_stripped, total.spoilt.total())
share("Shown with a formula, stripped", len(total.given_a_formula), total.spoilt.total())

tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
written = [answer.written for answer in answers_in(path)]
cited, plain = (
    sum(len(tokenizer.encode(text).ids) for text in texts) / len(written)
    for texts in (written, [markup.split(text)[0] for text in written])
)
print(f"Tokens an answer: {cited:.0f} with citations, {plain:.0f} without ({cited / plain:.2f}×)")
if options.failures:
    for title in ("challenged", "missed", "given_a_formula"):
        print(*(f"{title}: {line}" for line in getattr(total, title)), sep="\n")
