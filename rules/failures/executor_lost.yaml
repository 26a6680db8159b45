kind: Failure
id: executor_lost
message: An executor died, and nothing read says why.
role: symptom
priority: 35
match:
  - line: 'ExecutorLostFailure|Lost executor \d+|Container (marked as failed|from a bad node)'
    unless: 'killed by driver|[Ee]xecutor killed|idle|decommission|released by application'
  - 'Checkpoint block rdd_\w+ not found|\[CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND\]'
fix:
  advice: >-
    Read the end of that executor's stderr and stdout (get_application_logs). Exit code 143 often
    follows an OutOfMemoryError printed in stdout.
examples:
  fires: 'ERROR YarnScheduler: Lost executor 2 on n1: Remote RPC client disassociated.'
  quiet: 'INFO YarnScheduler: Executor 2 on n1 killed by driver.'
