from datetime import UTC, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest

from scheduling import wording
from scheduling.rules import Rule
from tests.scheduling.support import at
from tools.common.errors import Refusal

NEW_YORK, LORD_HOWE = "America/New_York", "Australia/Lord_Howe"


def upcoming(cron, start, zone="Asia/Shanghai", count=3):
    times = islice(Rule(cron, None, zone).times(at(start, zone)), count)
    return [f"{due.astimezone(ZoneInfo(zone)):%m-%d %H:%M%z}" for due in times]


@pytest.mark.parametrize(
    ("cron", "days"),
    [
        ("0 20 * * 7", ["03-07", "03-14", "03-21"]),
        ("0 9 * * 5-7", ["03-05", "03-06", "03-07"]),
        ("0 9 * * 1#1", ["04-05", "05-03", "06-07"]),
        ("0 9 10 * 1", ["03-08", "03-10", "03-15"]),
        ("0 9 L * *", ["03-31", "04-30", "05-31"]),
    ],
)
def test_days_follow_standard_cron(cron, days):
    assert [time[:5] for time in upcoming(cron, "2027-03-02")] == days


@pytest.mark.parametrize(
    ("cron", "start", "zone", "expected"),
    [
        ("0 9 * * *", "2027-03-13", NEW_YORK, ["03-13 09:00-0500", "03-14 09:00-0400"]),
        ("30 2 * * *", "2027-03-14", NEW_YORK, ["03-14 03:00-0400", "03-15 02:30-0400"]),
        ("30 1 * * *", "2027-11-07", NEW_YORK, ["11-07 01:30-0400", "11-08 01:30-0500"]),
        ("30 * * * *", "2027-11-07 01:00", NEW_YORK, ["11-07 01:30-0400", "11-07 01:30-0500"]),
        ("30 * * * *", "2027-03-14 01:00", NEW_YORK, ["03-14 01:30-0500", "03-14 03:30-0400"]),
        ("*/20 9 * * *", "2027-04-04", LORD_HOWE, ["04-04 09:00+1030", "04-04 09:20+1030"]),
        ("15 2 * * *", "2027-10-03", LORD_HOWE, ["10-03 02:30+1100", "10-04 02:15+1100"]),
    ],
)
def test_clock_changes(cron, start, zone, expected):
    assert upcoming(cron, start, zone, 2) == expected


def test_a_rule_made_in_the_repeated_hour_is_not_due_in_the_past():
    now = at("2027-11-07 01:10", NEW_YORK).replace(fold=1)

    assert Rule("30 1 * * *", None, NEW_YORK).after(now) == at("2027-11-08 01:30", NEW_YORK)


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        *[(NEW_YORK, day) for day in ("2027-03-13", "2027-11-06")],
        *[("Europe/London", day) for day in ("2027-03-27", "2027-10-30")],
        *[(LORD_HOWE, day) for day in ("2027-04-03", "2027-10-02")],
    ],
)
@pytest.mark.parametrize(
    ("cron", "matches"),
    [
        ("*/10 * * * *", lambda t: t.minute % 10 == 0),
        ("15 */2 * * *", lambda t: t.minute == 15 and t.hour % 2 == 0),
        ("*/20 1,2,9 * * *", lambda t: t.minute % 20 == 0 and t.hour in (1, 2, 9)),
    ],
)
def test_intervals_equal_looking_at_the_clock_every_minute(zone, day, cron, matches):
    start = at(day, zone).astimezone(UTC)
    minutes = [start + timedelta(minutes=n) for n in range(1, 3 * 24 * 60)]

    due = takewhile(lambda time: time <= minutes[-1], Rule(cron, None, zone).times(start))

    assert list(due) == [time for time in minutes if matches(time.astimezone(ZoneInfo(zone)))]


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (Rule("0 9 30 2 *", None, "UTC"), "bad_rule"),
        (Rule("*/10 * * * * *", None, "UTC"), "bad_rule"),
        (Rule("0 25 * * *", None, "UTC"), "bad_rule"),
        (Rule("0 9 * * 1#1/2", None, "UTC"), "bad_rule"),
        (Rule("0 9 */31 2 1#5", None, "UTC"), "bad_rule"),
        (Rule("0 9 * * *", at("2028-01-01"), "UTC"), "bad_rule"),
        (Rule("", at("9999-12-31 23:00"), "UTC"), "bad_rule"),
        (Rule("0 9 * * *", None, "Beijing"), "unknown_timezone"),
        (Rule("", at("2020-01-01"), "UTC"), "time_in_past"),
    ],
)
def test_bad_rules_are_refused(rule, code):
    with pytest.raises(Refusal) as refusal:
        rule.check(at("2027-01-01"))

    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 9 * * 1-5", "On Monday to Friday at 09:00"),
        ("0 9 * * 5-7", "On Friday to Sunday at 09:00"),
        ("0 9 * * 1#1", "On the first Monday of the month at 09:00"),
        ("0 9 1 * 1", "On day 1 of the month and also on Monday at 09:00"),
        ("0 9 1-31 * 1", "Every day at 09:00"),
        ("0 9,18 L 1 *", "On the last day of the month at 09:00, 18:00, in January only"),
        ("*/15 9-17 * * *", "Every day every 15 minutes during 09:00–17:59"),
        ("*/45 * * * *", "At minute 0, 45 of each hour"),
        ("0 * * * *", "Every hour on the hour"),
    ],
)
def test_rule_in_words(cron, words):
    assert wording.describe(Rule(cron, None, "UTC")) == f"{words} (UTC)"
