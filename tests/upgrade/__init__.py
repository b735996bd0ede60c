"""An installation that a release really made must open, and finish its work, under this code.

Each `format_N/` is one release's installation: for each database, a dump and a JSON file with its
test-only secrets and what the release's API answered. Never edit or re-record a released format.
If a test here fails, write a migration.

To extend the test, add to `test_upgraded.py`. Its tests share one running installation, so each
changes only records that no other one reads. They are a black box: REST, HTML and commands. A
field that the API has given up on purpose goes in `NOT_COMPARED`, with the reason.

To record a new format, first add whatever the release newly stores to `recorder/history.py`, and
let the tests of it skip the formats that lack it. Then, with `pg_dump` installed:

    git worktree add ../release TAG
    python -m tests.upgrade.recorder ../release tests/upgrade/format_2

The tests find the folder by themselves. `apps/company` is a customer's code, which every format
runs: add to it, but change nothing that it already uses.
"""
