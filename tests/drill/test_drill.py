"""The drill in short. Its timings are in `python -m tests.benchmarks.fault_drill`."""

from tests.drill.cluster import cluster
from tests.drill.drill import run_drill


async def test_no_fault_loses_a_write_or_a_message_or_goes_unmarked(tmp_path):
    with cluster(tmp_path, TRITON__TIMEOUT_SECONDS=3) as parts:
        found = await run_drill(parts, outage_seconds=0, pause=0.1)
    assert [outage.unmarked for outage in found.outages] == [0] * 5
    assert found.sorts and found.writes
    assert (found.failed_sorts, found.incomplete_sorts) == (0, 0)
    assert (found.lost_writes, found.lost_audit_records, found.leaks) == (0, 0, 0)
