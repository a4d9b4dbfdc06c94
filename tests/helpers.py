import subprocess
import sys
from datetime import datetime
from pathlib import Path

from inbox_triage.cli.options import SAMPLE_AS_OF, SAMPLE_INBOX
from inbox_triage_client import SortInboxRequest

AS_OF = datetime.fromisoformat(SAMPLE_AS_OF)
PROGRAM = Path(sys.executable).with_name("inbox-triage")


def sample_request(**fields):
    return SortInboxRequest(as_of=AS_OF, documents=[SAMPLE_INBOX.read_text()], **fields)


def run(*arguments):
    """Run the installed program, as a user would."""
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=600, check=False)
