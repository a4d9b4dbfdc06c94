"""A weight for each word piece and each pair of neighbours.

It costs almost nothing to run, and remembers rare telling words that a small encoder glosses over.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import lsqr

from inbox_triage.urgency.runner import Window

LEXICAL_SHARE = 0.3
# Pairs are hashed into the same table as single pieces. Both numbers are prime.
SLOTS, STRIDE = 524_287, 31_013
_RIDGE = 4.0


def features(windows: Sequence[Window]) -> csr_array:
    """One row a window, of length 1, with an entry for each slot that it touches."""
    pieces = [np.array(window.ids, dtype=np.int64) for window in windows]
    slots = [np.unique(np.concatenate([ids, (ids[:-1] + 1) * STRIDE + ids[1:]]) % SLOTS) for ids in pieces]
    counts = np.array([len(row) for row in slots])
    values = np.repeat(counts**-0.5, counts).astype(np.float32)
    return csr_array((values, np.concatenate(slots), np.append(0, counts.cumsum())), (len(windows), SLOTS))


def fit_weights(windows: Sequence[Window], targets: Sequence[float], start: NDArray[np.float32]) -> NDArray[np.float32]:
    """Ridge regression that pulls towards `start`. Rarer slots may move more, but one seen only once may not."""
    seen = features(windows)
    uses = np.bincount(seen.indices, minlength=SLOTS)
    freedom = np.log((len(windows) + 1) / (uses + 1)) * (uses > 1)
    change = lsqr(seen @ diags_array(freedom), np.array(targets) - seen @ start, damp=_RIDGE, iter_lim=80)[0]
    return np.asarray(start + change * freedom, dtype=np.float32)
