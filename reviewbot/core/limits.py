"""Every fixed limit on input, in one place."""

PART_BYTES = 150_000
PATCH_BYTES = 1_000_000
# What one digest may take, and what a job's digests share.
DIGEST_BYTES = 4_000
DIGESTS_BYTES = 24_000
# The patch of a file that we guess to be vendored or generated is read up to this size, and all such patches to the next.
GUESSED_FILE_BYTES = 16_000
GUESSED_BYTES = 32_000
FILE_BYTES = 8_000_000
KEPT_BYTES = 32 << 20
KEPT_LINES = 1_000_000  # A short line takes far more memory than its bytes.
CHANGED_FILES = 20_000
LINE_CHARS = 100_000
DESCRIPTION_CHARS = 20_000
GUIDANCE_CHARS = 100_000
CONFIG_BYTES = 200_000
EXTRA_REVIEWERS = 20
GUIDE_FILES = 2_000
GUIDE_PATTERNS = 500
GUIDE_IMPORT_STEPS = 5
LINKS_IN_A_PATH = 16
COMMIT_MESSAGES = 50
# What one commit message from a forge may take, and what they share.
COMMIT_MESSAGE_CHARS = 600
COMMIT_MESSAGES_CHARS = 2_000
LINKED_ISSUES = 3
ISSUE_CHARS = 6_000
UNMET_REQUIREMENTS = 5
UNMET_CHARS = 240
BACKGROUND_CHARS = 20_000
FETCH_SECONDS = 900
STANDARD_BYTES = 100_000
STANDARDS_BYTES = 5_000_000
STATEMENT_CHARS = 2_000
INDEX_CHARS = 200_000
WEBHOOK_BYTES = 10_000_000
DELIVERY_CHARS = 200

SEARCH_SECONDS = 10
SEARCH_HITS = 60
SEARCH_CHARS = 20_000
SEARCH_GLOBS = 200
SEARCH_DECODED_FILES = 200
SEARCH_FILE_BYTES = 64_000_000
TOOL_BATCH = 12
READ_LINES = 1_000
TOOL_RESULT_CHARS = 120_000

FAILED_JOBS = 20
JOB_NAME_CHARS = 100
CI_SECONDS = 15
CI_REPORTS = 5
CI_REPORT_BYTES = 5_000_000
# The end of a log that is kept and masked, and the end of that which a model gets.
CI_LOG_KEPT_BYTES = 256_000
CI_LOG_CHARS = 8_000

LISTED_FILES = 300
TITLE_CHARS = 200
FINDING_CHARS = 4_000
COMMENT_CHARS = 20_000
RULE_CHARS = 500
# What the summary may take in all, and in how many notes, where the forge's notes hold less.
NOTE_CHARS = 1_000_000
SUMMARY_NOTES = 32
# Open at once on a merge request. Criticals and broken MUSTs do not count.
WARNING_THREADS = 8


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
