from django.apps import AppConfig
from django.db.models import signals
from django.utils.translation import gettext_lazy as _


class SchedulingConfig(AppConfig):
    name = "scheduling"
    verbose_name = _("Schedules")

    def ready(self) -> None:
        from conversations import showing
        from conversations.actions import retrying
        from conversations.turns.queue import turn_changed
        from scheduling import actions, reports, runs
        from scheduling.handovers import agent_tools, offers  # noqa: F401  (it registers a tool)
        from tools.executor.transitions import execution_changed
        from tools.results import keeping

        for signal in (signals.post_save, signals.post_delete):
            signal.connect(actions.follow_calendars, self.get_model("CompanyDays"))
        for model in ("scheduling.Schedule", "boards.Board"):
            signals.pre_delete.connect(offers.withdraw_offers_of, model)
        keeping.keepers.append(actions.stored_calls)
        showing.layouts.append(reports.board_parts)
        retrying.connect(actions.check_retry)
        turn_changed.connect(runs.notice_turn)
        execution_changed.connect(runs.notice_execution)
