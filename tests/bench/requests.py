"""The rule planner: how many plain requests it gets right, and how fast it plans."""

import statistics
import time
from collections import Counter

from appliance.pipeline.planners.rules.planner import plan_by_rules
from tests.pipeline.planners import store
from tests.pipeline.planners.judge import cases, judge


def planning_ms(requests, catalog):
    times = []
    for request in [*requests[:1], *requests]:
        began = time.perf_counter()
        plan_by_rules(store.brief(request, catalog), "rules")
        times.append(1000 * (time.perf_counter() - began))
    return times[1:]  # The first builds the catalog's index.


async def run(bench):
    first, further = cases("first"), cases("second") | cases("third")
    verdicts = judge(first | further, bench.folder)
    for name, labelled, least in [("100 requests", first, 70), ("Further requests", further, None)]:
        counts = Counter(verdicts[request] for request in labelled)
        bench.record(f"{name}: right rows", counts["right"], at_least=least)
        bench.record(f"{name}: declined, as they must be", counts["rightly declined"])
        bench.record(f"{name}: declined, though answerable", counts["declined"])
        bench.record(f"{name}: wrong", counts["wrong"], at_most=0)
    columns = "id bigint, name string, status string, amount double, metric_{} int, dt date"
    filler = [store.dataset(f"table_{n}", columns.format(n)) for n in range(2000)]
    for name, extra in [("7 datasets", []), ("2,000 more datasets", filler)]:
        times = planning_ms(list(first), store.catalog([*store.DOCUMENTS, *extra]))
        slow = statistics.quantiles(times, n=20)[-1]
        bench.record(f"Rule planning, {name}: median", statistics.median(times), "ms", at_most=30)
        bench.record(f"Rule planning, {name}: 95th percentile", slow, "ms", at_most=30)
