"""The facts about one attempt. Rules read the fields of App, Stage and Operator by name.

None means that the source does not say. Text is whole and unmasked: mask it before cutting it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class App:
    conf: Mapping[str, str] = field(default_factory=dict)
    spark_version: float | None = None
    local: bool = False
    """Tasks run in the driver."""
    adaptive: bool | None = None
    dynamic_allocation: bool = False
    shuffle_partitions: int | None = None
    broadcast_limit_bytes: int | None = None
    memory_fraction: float | None = None
    heap_mib: float | None = None
    """Of a JVM that runs tasks."""
    overhead_mib: float | None = None
    driver_heap_mib: float | None = None

    executors: int | None = None
    """The most at one time, as is `cores`."""
    cores: int | None = None
    executor_cores: int | None = None
    executor_seconds: float = 0
    core_seconds: float = 0
    busy_core_seconds: float = 0
    """Core time that was held while some stage ran."""
    peak_heap_mib: float | None = None
    peak_rss_mib: float | None = None
    driver_peak_heap_mib: float | None = None
    cached_disk_bytes: int = 0
    lost_executors: int = 0
    lost_reason: str | None = None
    busiest_executor: str | None = None
    busiest_executor_seconds: float | None = None
    typical_executor_seconds: float | None = None

    app_seconds: float = 0
    driver_seconds: float = 0
    """Time in which no stage ran."""
    longest_gap_seconds: float = 0
    longest_gap_before: str | None = None
    app_task_seconds: float = 0
    app_gc_seconds: float = 0
    app_spill_bytes: int = 0
    app_shuffle_bytes: int = 0
    rdd_shuffle_bytes: int = 0
    largest_shuffle_bytes: int = 0
    query_count: int = 0


@dataclass
class Stage:
    """One attempt of a stage that ran. A figure in seconds, `seconds` aside, sums its tasks'."""

    stage_id: int | None = None
    stage_attempt: int = 0
    status: str = "COMPLETE"
    call_site: str = ""
    description: str = ""
    query_id: int | None = None
    start: float = 0
    seconds: float = 0
    launch_wait_seconds: float = 0

    tasks: int = 1
    width: int = 1
    """How many of its tasks could run at once."""
    failed_tasks: int = 0
    killed_tasks: int = 0
    task_seconds: float = 0
    cpu_seconds: float = 0
    gc_seconds: float = 0
    deserialize_seconds: float = 0
    fetch_wait_seconds: float = 0
    shuffle_write_seconds: float = 0

    input_bytes: int = 0
    input_rows: int = 0
    output_bytes: int = 0
    output_rows: int = 0
    shuffle_read_bytes: int = 0
    shuffle_read_rows: int = 0
    shuffle_write_bytes: int = 0
    shuffle_write_rows: int = 0
    memory_spill_bytes: int = 0
    disk_spill_bytes: int = 0
    result_bytes: int = 0
    first_reader: bool = False
    """No earlier stage had its RDDs, so its input came from storage and not from the cache."""
    repeats: int = 0
    """Earlier stages that read just the same input."""

    max_task_seconds: float | None = None
    typical_task_seconds: float | None = None
    """The median; of two tasks, the smaller. So are the other `typical_` figures."""
    max_task_rows: float | None = None
    typical_task_rows: float | None = None
    max_task_bytes: float | None = None
    typical_task_bytes: float | None = None
    max_task_spill_bytes: float | None = None
    typical_scheduler_delay_seconds: float | None = None

    operators: tuple[str, ...] = ()
    """The kinds of SQL operator in it."""
    main_operator: str | None = None
    partitioning: str | None = None
    """How the shuffle that it reads was split."""
    fixed_partitions: bool = False
    """The code chose its number of tasks, so settings do not change it."""
    join_small_side_bytes: int | None = None

    @property
    def end(self) -> float:
        return self.start + self.seconds


@dataclass
class Operator:
    """A node of a SQL plan, or the input or output of a stage whose plan is not known."""

    stage: Stage = field(default_factory=Stage)
    """Where it ran. If that cannot be told, a stage with no id that spans the query."""
    kind: str = "other"
    name: str = ""
    rows: int | None = None
    rows_in: int | None = None
    smaller_input_rows: int | None = None
    files: int | None = None
    file_bytes: int | None = None
    skipped_files: int | None = None
    partitions_read: int | None = None
    pruned: bool | None = None
    data_bytes: int | None = None
    small_side_bytes: int | None = None
    large_side_bytes: int | None = None
    join_type: str | None = None
    condition_length: int | None = None
    operator_seconds: float | None = None
    """A broadcast's, a commit's or the Python code's own time."""


@dataclass
class Query:
    query_id: int
    description: str
    status: str
    seconds: float
    stages: list[Stage] = field(default_factory=list)
    operators: list[Operator] = field(default_factory=list)
    """From the root down; empty unless its plan was fetched."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """Those that the code changed. Only newer servers tell."""


@dataclass
class Facts:
    app: App
    stages: list[Stage]
    """By start."""
    queries: list[Query]
    operators: list[Operator]
    gaps: list[str]
    """What could not be seen, as sentences."""
    whole: bool
    """Every request was answered, about an attempt that has ended."""
    outages: list[str] = field(default_factory=list)
    """What a failed request kept from being seen, as sentences."""
