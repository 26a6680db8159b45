"""Every fixed size, nesting, time and rate limit. docs/limits.md is generated from this file."""

KB = 1024
MB = 1024 * KB
GB = 1024 * MB
DAY = 24 * 60 * 60

# Requests and answers
UPLOAD_BYTES = 64 * MB  # One uploaded file
REQUEST_BYTES = 132 * MB  # One request from an agent that may upload: a full file, escaped as JSON
SMALL_REQUEST_BYTES = 32 * MB  # One request from any other agent
REQUEST_VALUES = 200_000  # JSON values in one request
REQUEST_NESTING = 200  # Its levels of lists and objects, which is all that the JSON parser takes
LARGE_REQUEST_BYTES = 4 * MB  # A larger request waits for its turn, which bounds memory
LARGE_REQUESTS = 2  # Such requests at once
STALLED_REQUEST_SECONDS = 30  # One that sends nothing for this long is dropped
RESULT_BYTES = 1 * MB  # The data in one tool result
ERROR_TEXT = 16 * KB  # Characters of an error's message, and of its hint
WAIT_SECONDS = 600  # The longest that one call waits for an application or a run
SHUTDOWN_SECONDS = 70  # How long calls under way may take after SIGTERM
PAGE_ROWS = 2000  # Applications, nodes or queues in one page
USER_CHARACTERS = 256  # A user's name in a listing's filter
DIAGNOSTICS_TEXT = 3000  # Characters of YARN's diagnostics in a status

# Upstream servers
UPSTREAM_BYTES = 256 * MB  # One decoded upstream answer
UPSTREAM_CONNECTIONS = 6  # Requests at once to one server; the rest queue
UPSTREAM_REDIRECTS = 3  # Redirects followed between a cluster's own hosts

# The appliance's own logs
CALL_LOG_FILES = 20_000  # Call logs kept
CALL_LOG_SECONDS = 14 * DAY  # Age of a call log
CALL_LOG_TEXT = 2 * KB  # Characters kept of each argument and of the result
SERVER_LOG_BYTES = 20 * MB  # The server log, before it is rotated
SERVER_LOG_FILES = 5  # Rotated server logs kept

# Spark's REST API
HISTORY_CACHE_BYTES = 96 * MB  # Answers kept about finished applications, over all clusters
HISTORY_CACHE_SECONDS = 3600  # How long one of them is kept
APPLICATION_REQUESTS = 3  # Requests at once about one application; the rest queue
INLINE_JSON_BYTES = 4 * MB  # A larger answer is parsed in a thread
METRICS_PAGE_BYTES = 48 * KB  # One page of fetch_spark_metrics

# Container logs
LOG_LINES = 100_000  # Lines returned of one log file
LOG_BYTES = 480 * KB  # Text returned of one log file
LOG_SEARCH_BYTES = 32 * MB  # How far from the end of a log file one call reads
LOG_PATTERN_CHARACTERS = 1000  # A log filter
LOG_GATEWAY_BYTES = 16 * MB  # A gateway's answer with all of an application's logs

# The local cluster
LOCAL_RUNNING_JOBS = 16  # Jobs at once on one local cluster
LOCAL_JOB_SECONDS = 1 * DAY  # A job that runs longer is stopped
LOCAL_JOB_BYTES = 50 * GB  # A job whose folder grows larger is stopped
LOCAL_LOG_BYTES = 32 * MB  # A job's stdout or stderr, before it is rotated; one older part is kept
LOCAL_EVENT_LOG_BYTES = 2 * GB  # One event log that the History Server replays
LOCAL_KEPT_JOBS = 500  # Ended jobs kept, with their logs, event logs and working folders
LOCAL_KEPT_BYTES = 10 * GB  # Their size together
LOCAL_KEPT_SECONDS = 14 * DAY  # Their age
LOCAL_SPARED_SECONDS = 600  # A job that ended more recently is kept, whatever its size
LOCAL_HISTORY_IDLE_SECONDS = 3600  # An unused History Server is stopped
CONTAINER_OVERHEAD_BYTES = 1 * GB  # A container's memory beyond the driver's heap
CONTAINER_CPUS = 4  # A container's CPUs
CONTAINER_PIDS = 2048  # A container's processes and threads

# Configuration
CONFIG_FILE_BYTES = 4 * MB  # One YAML file, or one file that it names
CONFIG_BYTES = 64 * MB  # All the files of one revision
CONFIG_FILES = 10_000  # Files and folders of one revision
CONFIG_NESTING = 32  # Levels of YAML, or of folders
CONFIG_ALIAS_VALUES = 200_000  # Values that the aliases of one YAML file expand to
SOPS_SECONDS = 30  # Decrypting one file
HISTORY_COMMITS = 200  # Commits that one call searches for a cluster's changes
HISTORY_BYTES = 32 * KB  # The history in one answer, after which it is paged

# Uploads and submissions
UPLOAD_QUOTA_BYTES = 1 * GB  # All of one agent's uploads
UPLOAD_QUOTA_FILES = 2_000  # Files and folders among one agent's uploads
UPLOAD_PATH_BYTES = 512  # An upload's path
UPLOAD_PATH_DEPTH = 16  # Parts of an upload's path
UPLOAD_SECONDS = 30 * DAY  # Age of an upload, since it was last written
SUBMIT_WORDS = 2_000  # Arguments of one submission
SUBMIT_BYTES = 100 * KB  # All arguments of one submission
SUBMIT_BACKLOG = 64  # Submissions under way or waiting for one cluster
SUBMIT_OUTPUT_BYTES = 1 * MB  # The end of each spark-submit stream that is held in memory
SUBMIT_OUTPUT_TEXT = 6 * KB  # Characters of each stream that are stored and shown after a failure
SUBMIT_COMMAND_TEXT = 12 * KB  # Characters of a command that are stored and shown
SUBMISSION_RECORDS = 20_000  # Submissions remembered, with their idempotency keys
SUBMISSION_SECONDS = 90 * DAY  # Age of a submission's record
STAGED_SECONDS = 3_600  # Age at which an ended application's staged jars are removed

# fetch_url
FETCH_SECONDS = 30  # One fetch with its redirects, unless the call asks for more
FETCH_URL_CHARS = 16 * KB  # One URL
FETCH_HEADERS = 32  # Headers that an agent adds to one request

# The catalog and the SQL guard
CATALOG_QUERY_CHARACTERS = 2_000  # One search of the catalog
CATALOG_PAGE_BYTES = 24 * KB  # One page of search_catalog, unless a single dataset is larger
SQL_CHARACTERS = 200_000  # One query or SQL fragment
SQL_TOKENS = 40_000  # Words, literals and signs in it
SQL_NESTING = 28  # Its levels of brackets
SQL_SCANS = 1_000  # Its reads of datasets, with every use of a CTE counted
SQL_COLUMNS = 200_000  # The columns of all its tables, joins and subqueries together
SQL_PROBLEMS = 50  # Problems reported for it

# Diagnosis
DIAGNOSIS_BYTES = 4000  # One answer of analyze_spark_log, before a prompt or a timeline
DIAGNOSIS_TIMEOUTS = 2  # A diagnosis or comparison waits this many of a cluster's timeout_seconds
DIAGNOSIS_LOG_BYTES = 4 * MB  # Read from the end of each container log to explain a failure

# Plans
PLAN_STEPS = 50  # Steps in one plan
PLAN_BYTES = 1 * MB  # All of them, as JSON
PLAN_COLUMNS = 100_000  # The columns of all their results together
PLAN_PROBLEMS = 60  # Problems reported for one plan
PLAN_GOAL_CHARACTERS = 4_000  # A plan's goal
STEP_ITEMS = 200  # Checks, features or expressions in one step
PREVIEW_ROWS = 1_000  # Rows in one step's preview
PREVIEW_BYTES = 256 * KB  # Their size together
PREVIEW_CELL_CHARACTERS = 2_000  # One value in a preview
GRAPH_ITERATIONS = 1_000  # Rounds of one graph algorithm
GRAPH_ONE_TASK_EDGES = 500_000  # A graph with no more edges is computed in one task
FILES_INSPECTED = 2_000  # Separately written files of a dataset whose columns a run inspects

# Stored plans and runs
KEPT_PLANS = 1_000  # One agent's plans; the oldest go first
KEPT_PLAN_BYTES = 64 * MB  # Their size together
KEPT_PLAN_SECONDS = 30 * DAY  # Age of a plan, since it was made or last run
ACTIVE_RUNS = 32  # One agent's runs that are queued or running
KEPT_RUNS = 1_000  # One agent's ended runs, with their keys, artifacts and work_dir folders
KEPT_RUN_SECONDS = 30 * DAY  # Age of a run, since it ended
KEPT_ARTIFACT_BYTES = 5 * GB  # The artifacts of all ended runs
KEPT_WORK_DIR_BYTES = 100 * GB  # What ended runs leave in one cluster's work_dir
SPARED_RUN_SECONDS = 3_600  # A run that ended more recently is kept, whatever its size
RUN_RECORD_BYTES = 8 * MB  # One record of the driver, or one step's rejected rows as an artifact
RUN_DETAIL_BYTES = 32 * KB  # The previews and results of all steps in one answer of get_run
ARTIFACT_PAGE_BYTES = 64 * KB  # One page of an artifact
DOCUMENT_RUN_SECONDS = 6 * 3_600  # A run inside the appliance
UNREACHABLE_RUN_SECONDS = 7 * DAY  # How long past its time limit a run waits for its cluster

# Plain requests
REQUEST_CHARACTERS = 8_000  # One request to plan_job
RULE_REQUEST_WORDS = 300  # Words, values and Chinese characters in one that the rules read
REQUEST_CANDIDATES = 20  # Choices offered with a question

# Documents and models
DOCUMENT_TEXT_BYTES = 16 * MB  # One document other than a PDF, and the text of a PDF
DOCUMENT_PAGES = 5_000  # Pages of one PDF
DOCUMENT_SECONDS = 180  # Reading one document, or splitting it
DOCUMENT_MEMORY_BYTES = 2 * GB  # The process that does so
DOCUMENT_PASSAGES = 100_000  # Passages in one run, and in one index
DOCUMENT_RUNS = 4  # Document runs that work at once, at most half for one agent; the rest wait
PASSAGE_CHARACTERS = 1_000  # One passage, or a third as many in Chinese
WRITER_PASSAGES = 5_000  # Passages that one run sends to a writer model
INDEX_BYTES = 1 * GB  # One index
AGENT_INDEXES = 20  # Indexes of one agent
ALL_INDEX_BYTES = 10 * GB  # All indexes
SEARCH_CHARACTERS = 10_000  # One query of search_documents
SEARCH_TERMS = 64  # Its words that the keyword search uses
SEARCH_EMBEDDING_SECONDS = 10  # How long a search waits for one embedding endpoint
LOCAL_MODEL_MEMORY_BYTES = 6 * GB  # The process of a local embedding model
LOCAL_MODEL_LOAD_SECONDS = 600  # Downloading and loading that model
LOCAL_MODEL_IDLE_SECONDS = 900  # An unused one is stopped
MODEL_ANSWER_BYTES = 16 * MB  # One answer of a model's endpoint
MODEL_CATALOG_BYTES = 24 * KB  # Catalog metadata in one prompt, unless a single dataset is larger
