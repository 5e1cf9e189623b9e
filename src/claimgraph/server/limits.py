"""What one request may bring. docs/server.md lists these for users."""

from claimgraph.core.errors import InputError

MAX_JSON_BYTES = 8 * 2**20
MAX_FORM_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_FILES = 100

MAX_CLAIMS = 2_000
MAX_REQUEST_TEXT_CHARACTERS = 200_000
MAX_EVIDENCE_TEXTS = 1_000
MAX_EVIDENCE_CHARACTERS = 5_000_000
MAX_HITS = 100

# The page's own requests, whose limits follow.
DESK = "/api/reviews"
MAX_UPLOAD_BYTES = 128 * 2**20
MAX_REVIEW_BYTES = 2**30
MAX_REVIEW_FILES = 1_000
MAX_SOURCE_CHARACTERS = 20_000_000
MAX_NOTE_CHARACTERS = 10_000
# Where reviews are only held in memory.
MAX_HELD_REVIEWS = 64
MAX_HELD_SECONDS = 12 * 3600

MAX_SENDING_SECONDS = 120
MAX_READING_SECONDS = 120


class LimitError(InputError):
    """A request is past a limit. HTTP answers 413."""


def check_limit(amount: int, limit: int, subject: str, unit: str, cure: str) -> None:
    if amount > limit:
        raise LimitError(f"{subject} has {amount:,} {unit}, past the limit of {limit:,}. {cure}")


def check_text(text: str) -> None:
    cure = "Send it in parts, or use `claimgraph check`."
    check_limit(len(text), MAX_REQUEST_TEXT_CHARACTERS, "The text", "characters", cure)


def check_evidence(characters: int) -> None:
    if characters > MAX_EVIDENCE_CHARACTERS:
        raise LimitError(
            f"The evidence is past the limit of {MAX_EVIDENCE_CHARACTERS:,} characters. "
            "Send less, or start the server with it as a --source."
        )
