"""The size of the demo's first request to a full-size model, which is offered every tool."""

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.rig import Rig, report
from tests.support.model import ModelServer, says
from tools.common.values import to_json

TOKENIZER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # the starter model's


def measure(rig: Rig) -> None:
    model = ModelServer()
    model.respond = lambda _: says("Hello.")
    site = rig.site(OPENAI_BASE_URL=model.url, DATABASE_URL="", REDIS_URL="")
    site.serve(command="demo")
    api = site.add_user("operator")
    session = api.new_session()
    for question in ("Hi", "And again"):
        api.wait(api.ask(question, session))

    first, second = ([request["tools"], *request["messages"][:2]] for request in model.requests)
    text = to_json([tool["function"] for tool in first[0]]) + "".join(
        m["content"] for m in first[1:]
    )
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    tokens = len(tokenizer.encode(text).ids)
    same = to_json(first) == to_json(second)
    figure = f"{tokens} tokens, {len(first[0])} tools; prefix {'identical' if same else 'changed'}"
    report("The demo's first request", figure, "≤ 6,000, identical", tokens <= 6000 and same)


if __name__ == "__main__":
    with Rig() as rig:
        measure(rig)
