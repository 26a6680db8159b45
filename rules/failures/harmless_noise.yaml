kind: Failure
id: harmless_noise
message: Errors that healthy applications log too. They are never a cause.
role: noise
match:
  - 'Assume no metadata directory|Error while looking for metadata directory'
  - 'Failed to get database \S+ returning NoSuchObjectException|AlreadyExistsException\(message:Database default'
  - 'Could not find CoarseGrainedScheduler|RpcEnvStoppedException|RpcEnv already stopped'
  - 'Failed to locate the winutils binary|Did not find winutils|HADOOP_HOME.* (is not set|are unset)'
  - 'Could not load native gpl library|Failed to load implementation from|Unable to load native-hadoop'
  - 'Whole-stage codegen disabled for plan|CodeGenerator: (?i:failed to compile)|falling back to interpreter mode'
  - 'TaskKilled \((?i:another attempt succeeded|Stage (cancelled|finished))|TaskCommitDenied|CommitDeniedException'
  - 'Executor (killed|interrupted and killed) task|ShutdownHook .* timeout|Exception while deleting Spark temp dir'
  - 'but has reached the error below|fallback\.enabled. is set to true|A failover has occurred since'
  - 'TaskKilledException|Job \d+ failed: \$anonfun\$withThreadLocalCaptured'
  - '(RetryingHMSHandler|\bHive|\blog): .*(NoSuchObjectException|AlreadyExistsException|Table \S+ not found)'
  - '(?i:fail(ed)? to (invoke HBaseConfiguration|get token from service|clean ?up staging dir))'
  - 'Cannot load filesystem|Unable to load \S+ for HBase|Error trying to remove (broadcast|RDD|shuffle)'
  - line: 'StandbyException'
    near: 'Exception encountered while connecting to the server|Trying to fail ?over'
  - line: 'BrokenPipeError|ConnectionResetError'
    near: 'pyspark/daemon\.py|pyspark/accumulators\.py|socketserver\.py'
    unless: 'Lost task|Exception in task'
  - '^Exception ignored (in|on)|^--- Logging error ---'
  - 'Unable to report to Graphite|ScheduledReporter: Exception thrown from'
  # Tidying up, which the job does not wait for.
  - line: 'Error cleaning (broadcast|RDD|shuffle|accumulator|checkpoint)|Exception while deleting local spark dir'
    unless: 'OutOfMemoryError'
  # A message that says how its author went on.
  - line: 'WARN .*\b(Skipp(ed|ing)|Ignor(ed|ing)|[Ff]all(ing)? ?back)\b'
    unless: 'Lost (task|executor)|[Cc]ontainer|diagnostics|OutOfMemoryError'
  - line: '[,.;] [Cc]ontinuing\b'
    unless: 'Lost (task|executor)|Exception in task|Traceback|OutOfMemoryError'
  # Spark goes on without a listener. The event log's fails for reasons that stop jobs too.
  - line: 'Listener \S+ threw an exception'
    unless: 'EventLoggingListener|OutOfMemoryError'
  # The web UI, the logger's own files, and strangers that knock at Spark's ports.
  - 'WARN +\S*(HttpChannel|ServletHandler)\b|FileNotFoundException: \S*derby\.log'
  - line: 'FileNotFoundException'
    near: 'log4j\.\S*(FileAppender|FileManager)'
  - line: 'Too large frame: \d{16,}'
    near: 'TransportChannelHandler: Exception in connection'
  # Spark stops a task or a job that it no longer needs.
  - line: 'Aborting task|Exception while beginning fetch'
    near: '^\S+(Interrupted(IO)?|ClosedByInterrupt)Exception'
  - 'Job \d+ cancelled (as )?part of cancelled job group'
fix:
  advice: Nothing needs to change.
examples:
  fires: |
    WARN FileStreamSink: Assume no metadata directory. Error while looking for metadata directory
    java.io.FileNotFoundException: File does not exist: /in/*.csv
  quiet: 'java.io.FileNotFoundException: File does not exist: /in/a.csv'
