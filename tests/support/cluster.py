"""Production mode with a short lease, whose processes a test can kill and bring back."""

import redis

from tests.support import servers
from tests.support.waiting import wait_for

LEASE_SECONDS = 3


class Cluster:
    """A web process, two workers and beat."""

    def __init__(self, site):
        self.site = site
        self.broker = servers.redis()
        site.environment["OPSAGENT_LEASE_SECONDS"] = str(LEASE_SECONDS)
        site.environment["OPSAGENT_FOLLOW_UPS"] = "0"
        self.web, self.workers = None, []
        site.start("beat")
        self.restart()

    def kill_web(self):
        self.site.kill(self.web)
        self.web = None

    def kill_workers(self):
        while self.workers:
            self.site.kill(self.workers.pop())

    def empty_redis(self):
        self.broker.stop()
        self.broker.start()

    def restart(self):
        """Start whatever is missing, and return once all of it is at work."""
        self.workers = self.workers or [self.site.worker(concurrency=3) for _ in range(2)]
        self.web = self.web or self.site.serve(self.site.port)
        with redis.Redis.from_url(self.broker.url) as client:
            wait_for(
                lambda: sum(peer["cmd"] == "brpop" for peer in client.client_list()) >= 2,
                120,
                "both workers to listen",
            )
