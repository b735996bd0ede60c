"""Which file each worker of a parallel run takes next."""

from functools import cached_property
from itertools import pairwise
from pathlib import Path

from xdist.scheduler import LoadFileScheduling

STARTS_PROCESSES = {"site", "bare_site", "embedded_site", "browser"}


def put_long_files_first(items):
    """So that the workers end together."""
    long = {item.path for item in items if STARTS_PROCESSES & set(item.fixturenames)}
    items.sort(key=lambda item: item.path not in long)


class OneKeptBusy(LoadFileScheduling):
    """The long files often wait, so the last worker passes them by and uses the idle core."""

    @cached_property
    def short_files(self):
        """They begin where the alphabet does again."""
        files = list(dict.fromkeys(map(self._split_scope, self.collection)))
        breaks = (at for at, (a, b) in enumerate(pairwise(files), 1) if Path(b) < Path(a))
        return files[next(breaks, 0) :]

    def _assign_work_unit(self, node):
        if len(self.nodes) > 2 and node is self.nodes[-1]:
            waiting = (file for file in self.short_files if file in self.workqueue)
            if file := next(waiting, None):
                self.workqueue.move_to_end(file, last=False)
        super()._assign_work_unit(node)
