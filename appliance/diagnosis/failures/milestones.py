"""Lines that tell how an application went, whatever the cause of its end."""

from enum import Enum

_LOGGER_END = r"(?:[:\]]| [-(\[])"
_TITLE = r"^[-=#*]{2,}[^:|]*"  # As people separate the logs that they paste together.


class Milestone(Enum):
    ATTEMPT = rf"ApplicationAttemptId: appattempt_|^Container: container_|{_TITLE}(?i:attempt) \d"
    NEW_FILE = rf"^LogType:|^Container: container_|{_TITLE}(?i:executor|driver)"
    SUCCEEDED = (
        r"(?i:final (?:app )?(?:status|state)|Final-State|FinalStatus)\W{1,4}SUCCEEDED"
        r"|Unregistering ApplicationMaster with SUCCEEDED"
    )
    FAILED = (
        r"(?i:final (?:app )?(?:status|state)|Final-State|FinalStatus)\W{1,4}FAILED"
        r"|Unregistering ApplicationMaster with FAILED|\(state: FAILED\)"
        r"|finished with (?:failed status|status: FAILED)|Application \S+ failed \d+ times"
        r"|exited (?:unexpectedly )?with state FAILED|AM Container for \S+ exited with"
    )
    KILLED = (
        r"(?i:final (?:app )?(?:status|state)|Final-State|FinalStatus)\W{1,4}KILLED"
        r"|\(state: KILLED\)|Application \S+ is killed"
    )
    DIED = (
        r'Exception in thread "(?:main|Driver)"|User class threw exception'
        r"|User application exited with|Error initializing SparkContext"
        r"|SparkContext did not initialize|ApplicationMaster\b.* Uncaught exception"
        r"|Application diagnostics message|^Error in query: "
        r"|^Error: (?:Failed|Could|Cannot|Unable|Missing|Must|No |Unrecognized|Invalid|A JNI"
        r"|Linkage|Master|Cluster|Client|Deploy|Only|When|Driver|Executor|Number|Keytab)"
        r"|^Error occurred during init"
        r"|Uncaught fatal error from thread|DAGSchedulerEventProcessLoop failed"
    )
    """The driver cannot go on from here."""
    ABORTED = (
        r"; aborting job|Job aborted|Job \d+ failed:|Aborting job|Aborting TaskSet"
        r"|terminated with (?:error|exception)|^Traceback \(most recent call last\)"
        r"|^(?:py4j\.protocol\.)?Py4JJavaError|^pyspark\.[\w.]+(?:Exception|Error)"
        r'|Exception in thread "[^"]*" java\.lang\.OutOfMemoryError'
    )
    """A job or a call failed, which the application may catch."""
    LOSS = (
        r"Lost task \d|Exception in task \d|Lost executor|ExecutorLostFailure|Aborting task"
        r"|Container marked as failed|Container from a bad node|Container killed by YARN"
        r"|[Rr]emov(?:e|ing) executor|Failed to launch executor|Uncaught exception in thread"
        r"|YarnAllocator\b.*(?:[Pp]reempted|exit status: -?[1-9])|Executor self-exiting"
        r"|Executor \S+ on \S+ lost|Killing container|Exit as unable to send heartbeats"
        r"|^# java\.lang\.OutOfMemoryError"
    )
    """A task or an executor died, which Spark retries."""
    JOB_STARTED = r"Starting job: |Got job \d+ "
    JOB_FINISHED = (
        r"Job \d+ finished\b|ResultStage \d+ .*finished in|Write Job \S+ committed"
        r"|Streaming query made progress|Marking task as SUCCESS|exited with return code 0"
        r"|Finished processing stats for write job"
    )
    TASK_FINISHED = r"Finished task \d|Stage \d+ .*finished in|whose tasks have all completed"
    PROGRESS = (
        r"Finished task \d|Starting job: |Running task \d|\(state: (?:RUNNING|FINISHED)\)"
        r"|has started running|AM container is launched|Connected to metastore"
        r"|Successfully started service|Submit(?:ted|ting) application application_"
        r"|Running Spark version|Saved output of task|ApplicationMaster registered as"
        r"|Opened a connection to metastore|Login successful for user"
    )
    FETCH_FAILED = (
        r"FetchFailed|RetryingBlock(?:Fetcher|Transferor)|OneForOneBlockFetcher"
        r"|Transport(?:ChannelHandler|ResponseHandler|Client)\b.*(?:[Cc]onnection|Failed to send)"
    )
    RETRYING = (
        r"Retrying fetch \(|Resubmitting (?:failed stages|\w+Stage)|and retry\.\.\.|: Retried \d+:"
    )
    RETRIED_IN_VAIN = r"\(after (?:[2-9]|\d\d+) retries\)"
    REPLACED = (
        r"exited unrelated to the running tasks|Not counting this failure|Will request \d+ executor"
        r"|and not because of an error in the running job|Launching container \S+ on host"
    )
    """An executor was taken away, which Spark does not hold against the job."""
    NOT_RERUN = r"will not be re-executed"
    TASK_DISMISSED = r"killed task \d.* reason: (?:another attempt succeeded|Stage finished)"
    CARRIED_ON = r"Got assigned task \d|Successfully connected to|Start to commit write Job"
    """Proves less than progress: only that the process got past a warning."""
    GOT_EXECUTORS = r"Starting task \d|Registered executor "
    STOPPING = (
        r"Driver (?:from \S+ )?commanded a shutdown|Invoking stop\(\) from shutdown hook"
        r"|Stopped Spark web UI|SparkContext is stopping|Shutting down all executors"
        r"|MapOutputTrackerMasterEndpoint stopped|Successfully stopped SparkContext"
        r"|RECEIVED SIGNAL (?:15: SIG)?TERM|disconnected during shutdown"
        r"|Asking each executor to shut down|scheduler backend Stopped"
    )
    STOPPED_IN_ORDER = (
        r"commanded a shutdown|disconnected during shutdown|Successfully stopped SparkContext"
    )
    CLIENT_MODE = r"Driver terminated or disconnected"
    ON_DRIVER = (
        r"\b(?:DAGScheduler|TaskSetManager|SparkContext|ApplicationMaster|YarnAllocator)"
        rf"{_LOGGER_END}|Starting executor ID driver|{_TITLE}(?i:driver)"
    )
    ON_EXECUTOR = (
        rf"(?:CoarseGrainedExecutorBackend|[ .]Executor){_LOGGER_END}|Running task \d"
        rf"|{_TITLE}(?i:executor)"
    )
    EXCEPTION = (
        r"[a-z](?:Exception|Error)(?:\$\w+)?(?::|\s*$)"
        r"|^(?:Exception|KeyboardInterrupt|SystemExit)\b"
    )
