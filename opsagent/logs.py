"""One JSON line per event, from our code and from libraries, with private values taken out."""

import logging
import sys
import warnings
from typing import Any

import structlog
from structlog.typing import EventDict

from tools.masking.patterns import redact

MAX_FIELD_LENGTH = 500
OUR_OWN = {"timestamp", "level", "trace_id", "execution_id"}  # never private; an id must stay whole
QUIET_LIBRARIES = ("apprise", "axes", "celery", "daphne", "httpx2", "mcp", "sqlglot")


def configure(options: dict[str, str]) -> None:
    enrich: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *enrich,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*enrich, structlog.stdlib.add_logger_name],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                scrub,
                structlog.processors.JSONRenderer(ensure_ascii=False),
            ],
        )
    )
    # No line shows these, and the logging HOWTO gives this way to spare looking them up.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.basicConfig(level=options["level"], handlers=[handler], force=True)
    for name in QUIET_LIBRARIES:
        logging.getLogger(name).setLevel(logging.WARNING)
    # WhiteNoise's small files are read in one go under ASGI, which is what we want.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume")
    warnings.filterwarnings("ignore", "No directory at")


def scrub(_logger: object, _level: str, event: EventDict) -> EventDict:
    for key, value in event.items():
        if key in OUR_OWN:
            event[key] = str(value)
        elif key == "exception":
            event[key] = redact(value)
        elif value is not None and not isinstance(value, int | float):
            # Masking looks past the cut, as half a value would not be recognised.
            event[key] = redact(str(value)[: 10 * MAX_FIELD_LENGTH])[:MAX_FIELD_LENGTH]
    return event
