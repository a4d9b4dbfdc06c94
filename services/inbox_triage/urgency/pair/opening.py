"""From a hub id, a folder or a URL to a working pair model. A wrong setting fails here, before any inbox waits."""

from pathlib import Path

from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.comparator import Comparator, ScoringComparator
from inbox_triage.urgency.pair.folder import PairFolder
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.language_model import LanguageModel
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.scorer import Scorer
from inbox_triage.urgency.settings import TritonSettings


def open_comparator(settings: PairSettings, triton: TritonSettings, scorer: Scorer) -> Comparator:
    from inbox_triage.urgency.pair.tournament import PairComparator

    judge = open_judge(settings, triton, for_levels=settings.raise_levels)
    return PairComparator(judge, ScoringComparator(scorer), settings)


def open_judge(settings: PairSettings, triton: TritonSettings | None = None, *, for_levels: bool = False) -> Judge:
    model = _open_model(settings, triton)
    if for_levels and model.is_reward:
        raise InvalidInputError("REWARD_MODEL", "A reward model only compares; giving levels takes a causal model.")
    return Judge(model, ContentCache(settings.cache_entries))


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def weights_of(source: str) -> str:
    """What transformers should load for a hub id, an ordinary folder or a folder made by `train`."""
    folder = PairFolder(Path(source).expanduser())
    if folder.files.is_dir():
        return str(folder.weights.resolve())
    return str(folder.path.resolve()) if folder.path.is_dir() else source


def _open_model(settings: PairSettings, triton: TritonSettings | None) -> LanguageModel:
    if is_url(settings.comparator):
        from inbox_triage.urgency.pair.endpoint import EndpointModel

        return EndpointModel(settings)
    folder = PairFolder(Path(settings.comparator).expanduser())
    manifest = folder.read_manifest() if folder.files.is_dir() else None
    if manifest and triton and triton.address:
        from inbox_triage.urgency.pair.triton import TritonModel

        return TritonModel(manifest, triton.model_copy(update={"timeout_seconds": settings.call_timeout_seconds}))
    try:
        from inbox_triage.urgency.pair.local import LocalModel, loading
        from inbox_triage.urgency.pair.runner import Runner
    except ModuleNotFoundError as error:
        advice = "From a clone of inbox-triage, run: pip install '.[train]'"
        raise UnavailableError("MISSING_EXTRA", f"A local language model needs {error.name}. {advice}") from None
    source = weights_of(settings.comparator)
    with loading(source):
        runner = Runner.open(source, reuse_prefixes=settings.reuse_prefixes)
    return LocalModel(runner, manifest.digest if manifest else Path(source).name)
