"""A rule in the reader's language, from the same parsed fields that decide when it fires."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from cronsim import CronSim
from django.utils import timezone
from django.utils.dates import MONTHS, WEEKDAYS, WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from scheduling.models import Schedule
from scheduling.rules import Rule

MAX_TIMES_LISTED = 6
WARNED_AHEAD = timedelta(days=90)


def describe(rule: Rule) -> str:
    if rule.run_at:
        words = _("Once, on %(time)s") % {"time": moment(rule.run_at, rule.timezone)}
    elif rule.cron:
        fields = CronSim(rule.plain_cron, datetime.min)  # noqa: DTZ901
        days, times = _days(fields), _times(fields)
        if rule.calendar:
            days = _working_days(days, rule.moving_date, rule.calendar.name)
        words = times if len(fields.hours) == 24 and days == _("every day") else f"{days} {times}"
        if len(fields.months) < 12:
            months = _spans(fields.months, lambda month: str(MONTHS[month]))
            words = _("%(rule)s, in %(months)s only") % {"rule": words, "months": months}
    else:
        return _("Only when started by hand or by a periodic task")
    return f"{words[0].upper()}{words[1:]} ({rule.timezone})"


def unannounced(rule: Rule, next_runs: list[datetime]) -> str:
    """A warning about the years that its next runs, or the next few months, fall in."""
    if not (rule.calendar and rule.cron):
        return ""
    now = timezone.now()
    years = range(now.year, max([now + WARNED_AHEAD, *next_runs]).year + 1)
    if (year := next((y for y in years if not rule.calendar.is_announced(y)), None)) is None:
        return ""
    words = _(
        "The holidays of %(country)s for %(year)d are not yet announced, as far as opsagent knows. "
        "Until an admin updates it or enters them, it goes by the expected dates, and knows of no "
        "moved days off or worked weekends."
    )
    return words % {"country": rule.calendar.name, "year": year}


def _working_days(days: str, moving_date: str, country: str) -> str:
    if moving_date == "L":
        words = _("on the month's last working day in %(country)s")
    elif moving_date == "1":
        words = _("on the month's first working day in %(country)s")
    elif moving_date:
        words = _("%(days)s, or else the next working day in %(country)s,")
    elif days == _("every day"):
        words = _("every working day in %(country)s")
    else:
        words = _("%(days)s, skipped unless it is a working day in %(country)s,")
    return words % {"days": days, "country": country}


def moment(time: datetime, zone: str) -> str:
    local = time.astimezone(ZoneInfo(zone))
    return f"{local:%Y-%m-%d} {WEEKDAYS_ABBR[local.weekday()]} {local:%H:%M}"


def moment_of(schedule: Schedule, time: datetime) -> str:
    """For a place that does not show its rule. It names the zone if a reader could take another."""
    words = moment(time, schedule.timezone)
    return f"{words} ({schedule.timezone})" if len(schedule.zones) > 1 else words


def _times(fields: CronSim) -> str:
    hours, minutes = sorted(fields.hours), sorted(fields.minutes)
    if len(hours) * len(minutes) <= MAX_TIMES_LISTED:
        times = _listed(f"{hour:02}:{minute:02}" for hour in hours for minute in minutes)
        return _("at %(times)s") % {"times": times}
    step = 60 // len(minutes)
    if len(minutes) == 60:
        words = _("every minute")
    elif minutes == [0]:
        words = _("every hour on the hour")
    elif len(minutes) > 1 and minutes == list(range(0, 60, step)):
        words = _("every %(step)d minutes") % {"step": step}
    else:
        words = _("at minute %(minutes)s of each hour") % {"minutes": _spans(minutes, str)}
    if len(hours) == 24:
        return words
    during = _listed(f"{run[0]:02}:00–{run[-1]:02}:59" for run in _consecutive(hours))
    return _("%(times)s during %(hours)s") % {"times": words, "hours": during}


def _days(fields: CronSim) -> str:
    dates, weekdays = _dates(fields.days), _weekdays(fields)
    if dates and weekdays:
        both = _("%(dates)s if it falls %(weekdays)s")
        either = _("%(dates)s and also %(weekdays)s")
        return (both if fields.day_and else either) % {"dates": dates, "weekdays": weekdays}
    return (fields.day_and and (dates or weekdays)) or _("every day")


def _dates(days: set[int]) -> str:
    """Empty when every date matches."""
    numbered = {day for day in days if day > 0}
    if len(numbered) == 31:
        return ""
    parts = [_("on day %(days)s of the month") % {"days": _spans(numbered, str)}] * bool(numbered)
    if CronSim.LAST in days:
        parts.append(_("on the last day of the month"))
    if CronSim.LAST_WEEKDAY in days:
        parts.append(_("on the last Monday-to-Friday day of the month"))
    return _listed(parts)


def _weekdays(fields: CronSim) -> str:
    """Empty when every weekday matches. Cron counts from Sunday, Django from Monday."""
    weekly = {(day - 1) % 7 for day in fields.weekdays if isinstance(day, int)}
    if len(weekly) == 7:
        return ""
    names = _spans(weekly, lambda day: str(WEEKDAYS[day]))
    parts = [_("on %(weekdays)s") % {"weekdays": names}] * bool(weekly)
    nth = {
        1: _("on the first %(weekday)s of the month"),
        2: _("on the second %(weekday)s of the month"),
        3: _("on the third %(weekday)s of the month"),
        4: _("on the fourth %(weekday)s of the month"),
        5: _("on the fifth %(weekday)s of the month"),
        CronSim.LAST: _("on the last %(weekday)s of the month"),
    }
    for day, place in sorted(day for day in fields.weekdays if isinstance(day, tuple)):
        parts.append(nth[place] % {"weekday": WEEKDAYS[(day - 1) % 7]})
    return _listed(parts)


def _spans(numbers: Iterable[int], name: Callable[[int], str]) -> str:
    parts: list[str] = []
    for run in _consecutive(numbers):
        span = _("%(first)s to %(last)s") % {"first": name(run[0]), "last": name(run[-1])}
        parts += [span] if len(run) > 2 else map(name, run)
    return _listed(parts)


def _consecutive(numbers: Iterable[int]) -> list[list[int]]:
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    return [[number for _place, number in run] for _gap, run in runs]


def _listed(parts: Iterable[str]) -> str:
    return pgettext("between the items of a list", ", ").join(parts)
