"""The scoring model in torch: a BERT-family encoder, attention pooling and one linear head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoConfig, BertConfig, BertModel

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.lexical import LEXICAL_SHARE, SLOTS, features
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS
from inbox_triage.urgency.runner import Window

# The network works in log-odds, counted from the middle of the rubric.
SCORE_CENTRE, SCORE_SCALE = 50.0, POINTS_PER_LOG_ODDS
# After each of these layers, neighbouring tokens are averaged in twos, which halves the work of the layers above.
MERGE_AFTER_LAYERS = (7, 9)


class UrgencyNetwork(nn.Module):
    """Pooling starts as a plain mean, and learns to dwell on the one sentence that matters in a long message."""

    def __init__(self, encoder: BertModel) -> None:
        super().__init__()
        self.encoder = encoder
        self.focus = nn.Linear(encoder.config.hidden_size, 1, bias=False)
        self.head = nn.Linear(encoder.config.hidden_size, 1)
        nn.init.zeros_(self.focus.weight)
        self.lexical = nn.ParameterDict({"weight": nn.Parameter(torch.zeros(SLOTS), requires_grad=False)})

    @classmethod
    def pretrained(cls, name: str) -> "UrgencyNetwork":
        if AutoConfig.from_pretrained(name).model_type != "bert":
            raise InvalidInputError("UNSUPPORTED_ENCODER", "The base must be a BERT-family encoder, such as E5.")
        return cls(BertModel.from_pretrained(name, add_pooling_layer=False, attn_implementation="sdpa"))

    @classmethod
    def blank(cls, config: dict[str, object]) -> "UrgencyNetwork":
        return cls(BertModel(BertConfig.from_dict(config, attn_implementation="sdpa"), add_pooling_layer=False))

    def freeze(self, layers: int) -> None:
        """Keep the embeddings and the lowest layers as they are, which spares their backward pass."""
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:layers].requires_grad_(False)

    def blended(self, windows: Sequence[Window], merge_after: Sequence[int] = MERGE_AFTER_LAYERS) -> Tensor:
        """The log-odds that ship: the encoder's and the word weights', each fitted alone so that they err apart."""
        by_words = torch.tensor(features(windows) @ self.lexical["weight"].numpy())
        by_encoder = self.forward(windows, merge_after)
        return torch.lerp(by_encoder - self.head.bias, by_words, LEXICAL_SHARE) + self.head.bias

    def forward(self, windows: Sequence[Window], merge_after: Sequence[int] = MERGE_AFTER_LAYERS) -> Tensor:
        device = self.head.weight.device
        ids = nn.utils.rnn.pad_sequence([torch.tensor(window.ids) for window in windows], batch_first=True)
        places = torch.arange(ids.shape[1])
        real = (places < torch.tensor([[len(window.ids)] for window in windows])).to(device)
        segments = (places >= torch.tensor([[window.text_start] for window in windows])).long()
        tokens = self.encoder.embeddings(ids.to(device), segments.to(device))
        for depth, layer in enumerate(self.encoder.encoder.layer, 1):
            tokens = layer(tokens, real[:, None, None, :])
            if depth in merge_after:
                tokens, real = _merge_neighbours(tokens, real)
        weights = self.focus(tokens).masked_fill(~real[..., None], -torch.inf).softmax(dim=1)
        log_odds: Tensor = self.head((weights * tokens).sum(dim=1)).squeeze(-1)
        return log_odds


def _merge_neighbours(tokens: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    odd = (0, 0, 0, tokens.shape[1] % 2)
    counts = nn.functional.pad(real[..., None].float(), odd).unflatten(1, (-1, 2))
    sums = (nn.functional.pad(tokens, odd).unflatten(1, (-1, 2)) * counts).sum(dim=2)
    return sums / counts.sum(dim=2).clamp(min=1), counts.sum(dim=(2, 3)) > 0
