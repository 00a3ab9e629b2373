"""What the page accepts and how long it keeps it. The page states each of these."""

MAX_UPLOAD_BYTES = 50 * 2**20
# The upload with the rest of its form.
MAX_REQUEST_BYTES = MAX_UPLOAD_BYTES + 2**20
MAX_FILES = 500
MINUTES_KEPT = 60
MAX_STUDIES = 20
MAX_REPORTS = 10
MAX_ANALYSES_AT_ONCE = 3
MAX_DRAWS = 20_000
