"""The totals, and a few gauges, as Prometheus reads them."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from opsagent.monitoring.counting import SERIES, Counts, Series, catch_up, queue_depths
from scheduling.models import Heartbeat
from tools.models import Execution, Status


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        counts = catch_up()
        for series in SERIES:
            yield (_histogram if series.buckets else _counter)(series, counts)

        depth = GaugeMetricFamily("opsagent_queue_depth", "Work not begun.", labels=["queue"])
        for queue, waiting in queue_depths().items():
            depth.add_metric([queue], waiting)
        yield depth
        unknown = Execution.objects.filter(status=Status.UNKNOWN, duplicate_of=None).count()
        yield GaugeMetricFamily("opsagent_unknown_outcomes", "Writes to be settled.", unknown)
        alive = Heartbeat.is_alive()
        yield GaugeMetricFamily("opsagent_scheduler_up", "Whether beat and a worker run.", alive)


def _counter(series: Series, counts: Counts) -> Metric:
    family = CounterMetricFamily(f"opsagent_{series.name}", series.help, labels=series.labels)
    for labels, value in series.read(counts).items():
        family.add_metric(labels, value)
    return family


def _histogram(series: Series, counts: Counts) -> Metric:
    family = HistogramMetricFamily(f"opsagent_{series.name}", series.help, labels=series.labels)
    stored = series.read(counts)
    for labels in dict.fromkeys(key[:-1] for key in stored):
        running = accumulate(stored.get((*labels, str(bound)), 0) for bound in series.buckets)
        buckets = list(zip(map(floatToGoString, series.buckets), running, strict=True))
        family.add_metric(labels, buckets, stored[*labels, "sum"])
    return family
