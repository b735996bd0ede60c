"""Every setting comes from the environment or a .env file; docs/settings.md lists them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from opsagent import home
from opsagent.environment import Environment

django_stubs_ext.monkeypatch()

env = Environment()
env.load(Path.cwd() / ".env")

PACKAGE = Path(__file__).resolve().parent
HOME = home.prepare(env.str("OPSAGENT_HOME", "") or "~/.opsagent")

# The model

MODEL_CONFIGURED = bool(env.str("OPSAGENT_MODEL", ""))
if not MODEL_CONFIGURED:  # then the one that a running `opsagent demo` provides
    env.load(HOME / "starter.env", override=True)
MODEL_BASE_URL = env.url("OPENAI_BASE_URL", "https://api.openai.com/v1")
MODEL_API_KEY = env.str("OPENAI_API_KEY", "")
MODEL = env.str("OPSAGENT_MODEL", "")
LIGHT_MODEL = env.str("OPSAGENT_LIGHT_MODEL", "") or MODEL
MODEL_API = env.one_of("OPSAGENT_MODEL_API", "chat", "responses")
MODEL_OPTIONS = env.json("OPSAGENT_MODEL_OPTIONS", {})
MODEL_STALL_SECONDS = env.float("OPSAGENT_MODEL_STALL_SECONDS", 90)
MODEL_DEADLINE_SECONDS = env.float("OPSAGENT_MODEL_DEADLINE_SECONDS", 600)
MODEL_BACKOFF_SECONDS = env.float("OPSAGENT_MODEL_BACKOFF_SECONDS", 1)
CONTEXT_TOKENS = env.int("OPSAGENT_CONTEXT_TOKENS", 32_000)
# A small model gets a few tools, a short prompt and no side jobs. The demo sets it for its own.
SMALL_MODEL = env.bool("OPSAGENT_SMALL_MODEL", False)
EMBEDDING_MODEL = env.str("OPSAGENT_EMBEDDING_MODEL", "")
EMBEDDING_BASE_URL = env.str("OPSAGENT_EMBEDDING_BASE_URL", "") or MODEL_BASE_URL
EMBEDDING_API_KEY = env.str("OPSAGENT_EMBEDDING_API_KEY", "") or (
    MODEL_API_KEY if EMBEDDING_BASE_URL == MODEL_BASE_URL else ""
)

# Turns and tools

LEASE_SECONDS = env.float("OPSAGENT_LEASE_SECONDS", 15)
MAX_ROUNDS = env.int("OPSAGENT_MAX_ROUNDS", 8)
DELEGATION_SECONDS = env.float("OPSAGENT_DELEGATION_SECONDS", 600)
FOLLOW_UPS = env.bool("OPSAGENT_FOLLOW_UPS", True)
TURNS_PER_MINUTE = env.int("OPSAGENT_TURNS_PER_MINUTE", 20)
TOOL_CALLS_PER_MINUTE = env.int("OPSAGENT_TOOL_CALLS_PER_MINUTE", 120)
DAILY_TOKENS = env.int("OPSAGENT_DAILY_TOKENS", 5_000_000)
APPROVAL_HOURS = env.float("OPSAGENT_APPROVAL_HOURS", 24)
MAX_QUEUED_TOOLS = env.int("OPSAGENT_MAX_QUEUED_TOOLS", 2_000)
TOOL_INTERCEPTORS = [
    "tools.interceptors.Audit",
    "tools.interceptors.RateLimit",
    "tools.interceptors.SecretScreen",
    *env.list("OPSAGENT_INTERCEPTORS", default=[]),
]

# Data, search and schedules

QUERY_SECONDS = env.float("OPSAGENT_QUERY_SECONDS", 60)
RESULT_DAYS = env.int("OPSAGENT_RESULT_DAYS", 30)
RESULT_MB_PER_USER = env.float("OPSAGENT_RESULT_MB_PER_USER", 5_000)
FREE_DISK_MB = env.float("OPSAGENT_FREE_DISK_MB", 500)
TAVILY_API_KEY = env.str("TAVILY_API_KEY", "")
SEARXNG_URL = env.str("SEARXNG_URL", "")
MCP_STDIO_SERVERS = env.json("OPSAGENT_MCP_STDIO", {})
SCHEDULES_PER_USER = env.int("OPSAGENT_SCHEDULES_PER_USER", 50)
RUNS_PER_USER = env.int("OPSAGENT_RUNS_PER_USER", 4 if env.str("REDIS_URL", "") else 2)
SCHEDULE_GRACE_MINUTES = env.float("OPSAGENT_SCHEDULE_GRACE_MINUTES", 360)

# Signing in

OIDC_ISSUER = env.str("OPSAGENT_OIDC_ISSUER", "").strip()
OIDC_ISSUER = OIDC_ISSUER.removesuffix("/.well-known/openid-configuration").rstrip("/")
OIDC_CLIENT_ID = env.str("OPSAGENT_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("OPSAGENT_OIDC_CLIENT_SECRET", "")
OIDC_GROUPS_CLAIM = env.str("OPSAGENT_OIDC_GROUPS_CLAIM", "") or "groups"
OIDC_SCOPES = env.str("OPSAGENT_OIDC_SCOPES", "").replace(",", " ").split()
OIDC_SESSION_HOURS = env.float("OPSAGENT_OIDC_SESSION_HOURS", 12)
if not OIDC_SESSION_HOURS:  # unlike other limits, or every sign-in would end as it began
    raise SystemExit("OPSAGENT_OIDC_SESSION_HOURS must be above 0.")
OIDC_TOKEN_DAYS = env.float("OPSAGENT_OIDC_TOKEN_DAYS", 14)
PASSWORDS = env.bool("OPSAGENT_PASSWORDS", True)
ADMINS_NEED_AUTHENTICATOR = env.bool("OPSAGENT_ADMINS_NEED_AUTHENTICATOR", False)
PASSWORD_RESET_TIMEOUT = 600  # how long a link from `sign_in_link` lasts

# Audit and monitoring

TRAFFIC_DAYS = env.int("OPSAGENT_TRAFFIC_DAYS", 90)
AUDIT_DAYS = env.int("OPSAGENT_AUDIT_DAYS", 730)
METRICS_TOKEN = env.str("OPSAGENT_METRICS_TOKEN", "")
LOG_LEVEL = env.log_level("OPSAGENT_LOG_LEVEL", "INFO")
LOGGING_CONFIG = "opsagent.logs.configure"
LOGGING = {"level": LOG_LEVEL}

# Database, broker and live frames

# `serve` turns the pool on, and Celery's processes make their own choices in celery.py.
DATABASE_POOL = env.int("OPSAGENT_DATABASE_POOL", 20)
DATABASE_THREADS = 4
if DATABASE_POOL < DATABASE_THREADS + 2:  # those threads keep theirs, and requests would starve
    raise SystemExit(f"OPSAGENT_DATABASE_POOL must be at least {DATABASE_THREADS + 2}.")
DATABASES = {
    "default": environ.Env.db_url_config(
        env.str("DATABASE_URL", "") or f"sqlite:///{HOME}/db.sqlite3"
    )
}
_database = DATABASES["default"]
if _database.get("ENGINE", "").endswith("sqlite3"):
    _database["ENGINE"], _database["CONN_MAX_AGE"] = "opsagent.sqlite", None
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
elif _database.get("ENGINE", "").endswith("postgresql"):
    _database["ENGINE"] = "opsagent.postgresql"
    # The name by which `rotate_key` and `restore` find our processes on other machines.
    _database.setdefault("OPTIONS", {}).setdefault("application_name", "opsagent")
else:
    raise SystemExit("DATABASE_URL must be an address such as postgresql://user@host/database.")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED = not REDIS_URL
CHANNEL_LAYERS: dict[str, Any] = {}
if EMBEDDED:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "opsagent.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(HOME / "broker"),
        "data_folder_out": str(HOME / "broker"),
        "polling_interval": 0.1,
    }
else:
    CELERY_BROKER_URL = REDIS_URL
    _timeouts = {"socket_timeout": 2, "socket_connect_timeout": 2}
    # An acknowledgement that Redis fails to take would cost its pool a slot for good.
    CELERY_BROKER_TRANSPORT_OPTIONS = {**_timeouts, "max_retries": 0, "ack_emulation": False}
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, **_timeouts}]},
    }

# Messages only make things prompt: the sweeper re-sends whatever a crash or the broker loses.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = "housekeeping"
CELERY_TASK_QUEUES: dict[str, Any] = {"clock": {}, "housekeeping": {}, "tools": {}, "turns": {}}
CELERY_TASK_ROUTES = {
    task: {"queue": "clock"} for task in ("conversations.tasks.sweep", "scheduling.tasks.tick")
}
# 0 is no limit. With one, Celery would look at the folder again only two seconds after a burst.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0 if EMBEDDED else 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "django_celery_beat.schedulers:DatabaseScheduler"
CELERY_BEAT_SCHEDULE = {
    name: {"task": task, "schedule": seconds, "options": {"expire_seconds": max(60, seconds)}}
    for name, task, seconds in [
        ("Sweep lost work", "conversations.tasks.sweep", max(1, LEASE_SECONDS // 3)),
        ("Fire due schedules", "scheduling.tasks.tick", 3),
        ("Give back what was lent", "scheduling.tasks.end_loans", 30),
        ("Refresh data sources", "tools.sql.tasks.refresh_sources", 3600),
        ("Learn the latest private values", "tools.sql.tasks.learn_latest_values", 60),
        ("Learn changed private values", "tools.sql.tasks.learn_changed_values", 60),
        ("Refresh MCP servers", "tools.mcp.tasks.refresh_servers", 300),
        ("Index documents", "tools.documents.tasks.index_documents", 30),
        ("Tidy the index of documents", "tools.documents.tasks.tidy_index", 3600),
        ("Expire results", "tools.results.tasks.expire_results", 3600),
        ("Expire files", "tools.connectors.files.tasks.expire_files", 3600),
        ("Probe model endpoints", "conversations.endpoints.tasks.probe_endpoints", 60),
        ("Resume evaluations", "opsagent.evaluation.tasks.sweep", 30),
        ("Watch for incidents", "opsagent.monitoring.tasks.watch", 60),
        ("Record rights for a restore", "opsagent.tasks.record_rights", 60),
        ("Apply retention", "opsagent.monitoring.tasks.apply_retention", 3600),
    ]
}

# Django

DEBUG = env.bool("OPSAGENT_DEBUG", False)
KEY_FROM_ENVIRONMENT = os.environ.get("OPSAGENT_SECRET_KEY", "")  # to the letter
# A new key is stored only once the database has proved to be new too: see `safekeeping.gate`.
SECRET_KEY = KEY_FROM_ENVIRONMENT or home.read(HOME / "secret.key") or home.new_key()
PUBLIC_URL = env.url("OPSAGENT_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("OPSAGENT_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
PROXIES = env.int("OPSAGENT_PROXIES", int(PUBLIC_URL.startswith("https://")))
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "opsagent",
    "opsagent.accounts",
    "opsagent.monitoring",
    "opsagent.model_admin",
    "opsagent.evaluation",
    "opsagent.demo",
    "scheduling",
    "scheduling.boards",
    "conversations",
    "conversations.endpoints",
    "tools",
    "tools.results",
    "tools.delivery",
    "tools.connectors.sql",
    "tools.connectors.services",
    "tools.connectors.mcp",
    "tools.connectors.web_search",
    "tools.connectors.files",
    "tools.connectors.documents",
    *env.list("OPSAGENT_APPS", default=[]),
    "opsagent.admin_site.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "opsagent.accounts.sso.apps.AllauthConfig",
    "axes",
    "django_celery_beat",
    "drf_spectacular",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "opsagent.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "opsagent.middleware.second_step_for_admins",
    "opsagent.middleware.user_locale",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "opsagent.urls"
ASGI_APPLICATION = "opsagent.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries templates/ inside the package; a checkout has it beside it.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_AUTOREFRESH = DEBUG

TIME_ZONE = env.time_zone("OPSAGENT_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE / "locale"]

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "opsagent.accounts.sessions.PasswordSwitch",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "opsagent.accounts.lockout.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "opsagent.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "opsagent.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "opsagent.rest.error_response",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "opsagent",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DEFAULT_GENERATOR_CLASS": "opsagent.api_schema.Generator",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "POSTPROCESSING_HOOKS": [],
}
