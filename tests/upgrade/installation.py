"""Real processes of one checkout, with their users and the mocks around them."""

from pathlib import Path

from tests.support.model import LIGHT_MODEL
from tests.support.site import Client, Site
from tests.support.waiting import wait_for
from tests.upgrade import world
from tests.upgrade.browser import Browser

APPS = Path(__file__).with_name("apps")


class Installation(Site):
    def __init__(self, folder, checkout, **environment):
        self.model, self.company = world.Model(), world.Company()
        self.shop = folder / "shop.sqlite"
        self.users = {}  # name → password and token
        self._clients, self._browsers = {}, {}
        world.make_shop(self.shop)
        super().__init__(folder)
        self.environment = {
            **{k: v for k, v in self.environment.items() if not k.startswith("OPSAGENT_")},
            "PYTHONPATH": f"{checkout}:{APPS}",
            "OPSAGENT_HOME": str(folder / "home"),
            "OPSAGENT_APPS": "company",
            "OPSAGENT_INTERCEPTORS": "company.rules.Rules",
            "OPSAGENT_MODEL": "scripted",
            "OPSAGENT_LIGHT_MODEL": LIGHT_MODEL,
            "OPSAGENT_TURNS_PER_MINUTE": "0",
            "OPENAI_BASE_URL": self.model.url,
            "OPENAI_API_KEY": "",
            "TAVILY_API_KEY": "",
            "SEARXNG_URL": self.company.url,
            "COMPANY_URL": self.company.url,
            **environment,
        }

    def __exit__(self, *_):
        super().__exit__()
        self.company.__exit__()
        self.model.shutdown()
        self.model.server_close()

    @property
    def webhook(self):
        return self.company.url.replace("http", "json") + "/hook"

    def api(self, user="mei"):
        if user not in self._clients:
            self._clients[user] = Client(self.port, self.users[user]["token"])
        return self._clients[user]

    def browser(self, user):
        if user not in self._browsers:
            self._browsers[user] = Browser(self.url, user, self.users[user]["password"])
        return self._browsers[user]

    def read(self, user, path):
        """One answer, in the form in which it is recorded."""
        reply = self.api(user).http.get(path)
        is_json = "json" in reply.headers["Content-Type"]
        return {"status": reply.status_code, "body": reply.json() if is_json else reply.text}

    def ask(self, question, *steps, user="mei", session=None):
        """The turn, once it has ended or shows a card. The model plays the steps."""
        self.model.plays[question] = steps
        api = self.api(user)
        path = f"/api/turns/{api.ask(question, session)['id']}/"

        def at_rest():
            turn = api.get(path)
            card = any(call["status"] == "awaiting_approval" for call in turn["executions"])
            return (turn["closed"] or (card and turn["status"] == "waiting")) and turn

        return wait_for(at_rest, 60, question)

    def approve(self, turn, by="mei"):
        """Approve the card of one of Mei's turns, and see the turn to its end."""
        self.api(by).post(f"{last_call(turn)}approve/")
        return self.api().wait(turn)

    def runs(self, schedule):
        return self.api().get(f"/api/schedules/{schedule}/runs/")["results"]

    def run(self, schedule):
        self.api().post(f"/api/schedules/{schedule}/run/")
        return self.last_run(schedule)

    def last_run(self, schedule):
        return wait_for(lambda: (run := self.runs(schedule)[0])["finished_at"] and run, 60, "a run")


def last_call(turn):
    return f"/api/executions/{turn['executions'][-1]['execution_id']}/"
