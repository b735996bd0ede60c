"""The starter model: a small real one, served by Ollama for as long as the demo runs."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from django.conf import settings
from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_url
from huggingface_hub.file_download import http_get
from tqdm import tqdm

from opsagent.demo import conda
from opsagent.demo.ports import HOST, free_port, wait_until_listening
from opsagent.processes import supervised

NAME = "opsagent-starter"
OLLAMA = "ollama 0.24.* cpu*"  # the Modelfile's template depends on how it parses tool calls
REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
REVISION = "31b70e2e869a7173562077fd711b654946d38674"
FILES = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
]
CONTEXT_TOKENS = 8192
# Ollama sends nothing while it reads a request, which takes minutes for a long one on two cores.
STALL_SECONDS = 300
PEAK_GB = 13  # the weights, Ollama's copy of them, their conversion and the quantised model

ANNOUNCEMENT = """\
No model is configured, so the demo will use a small one that runs on this machine.
Setting it up downloads 3.5 GB, once, into {cache}
It needs {peak} GB of disk meanwhile, and keeps 2 GB. If you stop it, it resumes next time.
To use a stronger model instead, press Ctrl-C and set OPSAGENT_MODEL, OPENAI_API_KEY and, for a
provider other than OpenAI, OPENAI_BASE_URL, in the environment or in a .env file.
"""

Say = Callable[[str], object]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "opsagent/starter"


@contextmanager
def running(say: Say) -> Iterator[None]:
    """Within the block, this installation's commands use the starter model."""
    cache, port = cache_folder(), free_port()
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "lock"):  # a second demo waits, rather than append to the same files
        if not (cache / "created").exists():
            _set_up(cache, port, say)
            (cache / "created").touch()
    say("Loading the starter model...")
    with _ollama(cache, port), published(port):
        url = f"http://{HOST}:{port}/api/generate"
        httpx2.post(url, json={"model": NAME}, timeout=STALL_SECONDS).raise_for_status()
        yield


@contextmanager
def published(port: int) -> Iterator[None]:
    """To child processes, and through a file that settings.py reads, to other terminals."""
    variables = {
        "OPENAI_BASE_URL": f"http://{HOST}:{port}/v1",
        "OPENAI_API_KEY": "",
        "OPSAGENT_MODEL": NAME,
        "OPSAGENT_LIGHT_MODEL": NAME,
        "OPSAGENT_MODEL_API": "chat",
        "OPSAGENT_MODEL_OPTIONS": '{"temperature": 0, "max_tokens": 500}',
        "OPSAGENT_SMALL_MODEL": "1",
        "OPSAGENT_CONTEXT_TOKENS": str(CONTEXT_TOKENS),
        "OPSAGENT_MODEL_STALL_SECONDS": str(STALL_SECONDS),
    }
    os.environ.update(variables)
    file = settings.HOME / "starter.env"
    file.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def download(url: str, file: Path) -> None:
    """Fetch what `file` still lacks. The hub's own download functions would start afresh."""
    size = get_hf_file_metadata(url).size
    with file.open("ab") as partial:
        http_get(
            url,
            partial,
            resume_size=partial.tell(),
            expected_size=size,
            displayed_filename=file.name,
            tqdm_class=tqdm,  # the hub's own bar hides when the output is piped
        )


def _set_up(cache: Path, port: int, say: Say) -> None:
    say(ANNOUNCEMENT.format(cache=cache, peak=PEAK_GB))
    used = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
    if (room := (shutil.disk_usage(cache).free + used) / 1e9) < PEAK_GB:
        raise OSError(f"Its disk has {room:.1f} GB of room. Set XDG_CACHE_HOME to a larger one.")

    say("1/3 Installing Ollama from conda-forge")
    programs = conda.install(OLLAMA, cache / "ollama", show_progress=True)

    say(f"2/3 Downloading {REPOSITORY} from Hugging Face")
    weights = cache / "weights"
    weights.mkdir(exist_ok=True)
    for name in FILES:
        download(hf_hub_url(REPOSITORY, name, revision=REVISION), weights / name)

    say("3/3 Converting the model, which takes a few minutes")
    shutil.copyfile(Path(__file__).with_name("Modelfile"), weights / "Modelfile")
    with _ollama(cache, port):
        create = [str(programs / "ollama"), "create", NAME, "--quantize", "q8_0"]
        subprocess.run(create, cwd=weights, env=_environment(cache, port), check=True)
    # Ollama would keep 7 GB of intermediate files until it is started an hour or more later.
    manifest = next((cache / "models/manifests").rglob("latest")).read_text()
    for blob in (cache / "models/blobs").iterdir():
        if blob.name.removeprefix("sha256-") not in manifest:
            blob.unlink()
    shutil.rmtree(weights)


@contextmanager
def _ollama(cache: Path, port: int) -> Iterator[None]:
    serve = [str(cache / "ollama/bin/ollama"), "serve"]
    with (
        (cache / "ollama.log").open("w") as log,
        supervised(*serve, env=_environment(cache, port), stdout=log, stderr=log),
    ):
        wait_until_listening(port)
        yield


def _environment(cache: Path, port: int) -> dict[str, str]:
    return os.environ | {
        "HOME": str(cache),  # or it would write to the ~/.ollama of the user's own Ollama
        "OLLAMA_HOST": f"{HOST}:{port}",
        "OLLAMA_MODELS": str(cache / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS),
        "OLLAMA_KEEP_ALIVE": "-1",
    }
