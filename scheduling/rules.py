"""When a schedule is due. Previews and the tick both ask here, so they cannot disagree."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.utils.translation import gettext as _

from tools.common.errors import Refusal

LONGEST_CLOCK_CHANGE = timedelta(hours=3)
LATEST_YEAR = 2200
PREVIEWED = 3

known_zones = cache(available_timezones)


@dataclass(frozen=True)
class Rule:
    """A cron expression or a single time. With neither, the clock never starts the schedule."""

    cron: str
    run_at: datetime | None
    timezone: str

    def check(self, now: datetime) -> None:
        zone = zone_named(self.timezone)
        if self.cron and self.run_at:
            raise _bad_rule(_("Give a cron rule or a single time, not both."))
        if self.run_at and self.run_at <= now:
            detail = _("That time has passed. It is now %(now)s in %(zone)s.")
            local = f"{now.astimezone(zone):%Y-%m-%d %H:%M:%S}"
            raise Refusal("time_in_past", detail % {"now": local, "zone": zone})
        if self.run_at and self.run_at.year > LATEST_YEAR:
            raise _bad_rule(_("That time is too far ahead."))
        if self.cron:
            self._check_cron(now)

    def _check_cron(self, now: datetime) -> None:
        if len(self.cron.split()) != 5:
            raise _bad_rule(
                _(
                    "A cron rule has five fields: minute, hour, day, month and weekday. "
                    "Nothing can run more often than once a minute."
                )
            )
        try:
            first = self.after(now)
        except (CronSimError, ValueError) as error:
            detail = _("“%(cron)s” is not a valid cron rule: %(error)s.")
            raise _bad_rule(detail % {"cron": self.cron, "error": error}) from None
        if first is None:
            raise _bad_rule(_("No date ever matches “%(cron)s”.") % {"cron": self.cron})

    def after(self, moment: datetime) -> datetime | None:
        """The first due time later than `moment`, in UTC."""
        moment = moment.astimezone(UTC)
        if not self.cron:
            return self.run_at.astimezone(UTC) if self.run_at and self.run_at > moment else None
        # cronsim gets wall-clock times only. Given a zone, it loses runs on a day when clocks
        # move by half an hour, and inside a repeated hour it can answer with a past time.
        zone = ZoneInfo(self.timezone)
        soon = (moment + LONGEST_CLOCK_CHANGE).astimezone(zone).replace(tzinfo=None)
        start = min(moment.astimezone(zone).replace(tzinfo=None), soon - LONGEST_CLOCK_CHANGE)
        found: list[datetime] = []
        for wall in CronSim(self.cron, start):
            instants = self._instants(wall, zone)
            found += [instant for instant in instants if instant > moment]
            if instants and instants[0] > moment:
                break
        return min(found, default=None)

    def times(self, moment: datetime) -> Iterator[datetime]:
        while due := self.after(moment):
            yield (moment := due)

    def preview(self, moment: datetime) -> list[datetime]:
        zone = ZoneInfo(self.timezone)
        return [due.astimezone(zone) for due in islice(self.times(moment), PREVIEWED)]

    def _instants(self, wall: datetime, zone: ZoneInfo) -> list[datetime]:
        """As in Debian's cron: a set time of day runs once, an interval follows real time."""
        is_interval = any(field.startswith("*") for field in self.cron.split()[:2])
        first, second = (wall.replace(tzinfo=zone, fold=f).astimezone(UTC) for f in (0, 1))
        if first > second:  # the clocks jump over it
            return [] if is_interval else self._instants(wall + timedelta(minutes=1), zone)
        return [first, second] if is_interval else [first]


def zone_named(name: str) -> ZoneInfo:
    if name not in known_zones():
        detail = _("“%(name)s” is not a time zone. Use a name such as Asia/Shanghai.")
        raise Refusal("unknown_timezone", detail % {"name": name})
    return ZoneInfo(name)


def _bad_rule(detail: str) -> Refusal:
    return Refusal("bad_rule", detail)
