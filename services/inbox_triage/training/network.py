"""The scoring model in torch: a BERT-family encoder, attention pooling and one linear head."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn
from transformers import AutoConfig, BertConfig, BertModel

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.lexical import LEXICAL_SHARE, SLOTS, features
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS
from inbox_triage.urgency.runner import Window

# The network works in log-odds, counted from the middle of the rubric.
SCORE_CENTRE = 50.0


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
    def holding(cls, config: dict[str, object], weights: Mapping[str, Tensor]) -> "UrgencyNetwork":
        """The weights' shapes win over the configuration's, since a shrunk layer is narrower."""
        network = cls(BertModel(BertConfig.from_dict(config, attn_implementation="sdpa"), add_pooling_layer=False))
        for name, parameter in network.named_parameters():
            parameter.data = weights[name].contiguous()
        return network.eval()

    def blended(self, windows: Sequence[Window]) -> Tensor:
        """The score that ships: the encoder's and the word weights', each fitted alone so that they err apart."""
        by_words = torch.tensor(features(windows) @ self.lexical["weight"].numpy())
        log_odds = torch.lerp(self.forward(windows) - self.head.bias, by_words, LEXICAL_SHARE) + self.head.bias
        return log_odds * POINTS_PER_LOG_ODDS + SCORE_CENTRE

    def watch(
        self, parts: Iterable[nn.Module], sample: Sequence[Window], see: Callable[[nn.Module, Tensor], None]
    ) -> None:
        """Run each window alone, and show `see` the tokens that enter each of the parts."""
        hooks = [part.register_forward_pre_hook(lambda part, inputs: see(part, inputs[0][0])) for part in parts]
        for window in sample:
            self([window])
        for hook in hooks:
            hook.remove()

    def forward(self, windows: Sequence[Window]) -> Tensor:
        device = self.head.weight.device
        ids = nn.utils.rnn.pad_sequence([torch.tensor(window.ids) for window in windows], batch_first=True)
        places = torch.arange(ids.shape[1])
        real = (places < torch.tensor([[len(window.ids)] for window in windows])).to(device)
        segments = (places >= torch.tensor([[window.text_start] for window in windows])).long()
        tokens = self.encoder.embeddings(ids.to(device), segments.to(device))
        with torch.autocast(device.type, torch.bfloat16, enabled=torch.is_grad_enabled() and _has_bfloat16(device)):
            for layer in self.encoder.encoder.layer:
                tokens = layer(tokens, real[:, None, None, :])
        weights = self.focus(tokens).masked_fill(~real[..., None], -torch.inf).softmax(dim=1)
        log_odds: Tensor = self.head((weights * tokens).sum(dim=1)).squeeze(-1)
        return log_odds


def _has_bfloat16(device: torch.device) -> bool:
    """Training uses the shorter numbers where the hardware computes with them."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
