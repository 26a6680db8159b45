kind: Slowness
id: gc_pressure
each: stage
thresholds: {gc_pressure_ratio: 0.1, gc_pressure_min_task_seconds: 10}
# One pause is a large share of a short stage, so a short stage counts as a longer one,
# unless the whole application is over the ratio.
when: >-
  gc_seconds > 0 and gc_seconds >= gc_pressure_ratio * task_seconds
  and (gc_seconds >= gc_pressure_ratio * gc_pressure_min_task_seconds
    or app_gc_seconds >= gc_pressure_ratio * max(app_task_seconds, gc_pressure_min_task_seconds))
let:
  share: min(1, gc_seconds / max(task_seconds, 0.001))
  # A collection costs as much as the objects that survive it, however large the heap is.
  keeps_objects: "'ObjectHashAggregate' in main_operator"
  # The peak is sampled every ten seconds, so that of a short run proves nothing.
  has_room: app_seconds >= 120 and peak_heap_mib < heap_mib / 2
  heap: >-
    null if has_room
    else ceil(heap_mib * (1.5 if heap_mib >= 8192 else 3 if share >= 0.2 else 2) / 256) * 256
cost: seconds * share
severity: by_cost if cost >= app_seconds / 200 else info
message: >-
  garbage collection took {duration(gc_seconds)} of {duration(task_seconds)} of task time
  ({percent(share)}){', with a heap of ' + size(heap_mib * MiB) if heap_mib else ''}.
fix:
  advice: >-
    {'collect_set, collect_list and percentile keep every value of a group as an object, so more heap only eases this. To cure it, use count_distinct, percentile_approx or smaller groups.' if keeps_objects
    else 'The heap was never half full, so more will not help. Hold fewer objects: cache serialized, and avoid groupByKey on large groups.' if has_room
    else 'Give the tasks more heap, or hold fewer objects: cache serialized, and avoid groupByKey and collect_list on large groups.'}
  conf:
    spark.executor.memory: null if local else heap
    spark.driver.memory: heap if local else null
examples:
  fires:
    - {seconds: 20, task_seconds: 40, gc_seconds: 9, heap_mib: 1024}
    - {seconds: 1, task_seconds: 2, gc_seconds: 0.6, app_task_seconds: 200, app_gc_seconds: 60}
  quiet:
    - {seconds: 0.6, task_seconds: 1.2, gc_seconds: 0.2, app_task_seconds: 3, app_gc_seconds: 0.4}
    - {seconds: 600, task_seconds: 6000, gc_seconds: 300}
