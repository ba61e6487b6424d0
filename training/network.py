"""The tagger in PyTorch: the network that `notewell.shared.models.graph` writes for onnxruntime."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from notewell.shared.models.checkpoint import Checkpoint, Floats
from notewell.shared.models.labels import COLUMNS, ROLES

_DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self._config = base.config
        width = base.config["hidden_size"]
        initial = {name: torch.tensor(array) for name, array in base.encoder_weights().items()}
        initial |= {
            "roles": torch.zeros(ROLES, width),
            "head.weight": torch.randn(COLUMNS, width) * 0.02,
            "head.bias": torch.zeros(COLUMNS),
        }
        self.weights = {name: nn.Parameter(tensor) for name, tensor in initial.items()}
        self._registered = nn.ParameterList(self.weights.values())
        # Drawing a dropout mask costs as much as the layer it follows, so masks are cut from one long draw.
        self._masks = (torch.rand(1 << 23) > _DROPOUT) / (1 - _DROPOUT)

    def forward(self, words: Tensor, roles: Tensor, present: Tensor) -> Tensor:
        states = words + self.weights["roles"][roles] + self.weights["positions"][: words.shape[1]]
        states = self._drop(self._normalize(states, "embeddings"))
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, present[:, None, None, :], f"encoder.layer.{number}")
        return self._linear(self._drop(states), "head").float()

    def arrays(self) -> dict[str, Floats]:
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}

    def _layer(self, states: Tensor, visible: Tensor, name: str) -> Tensor:
        by_head = (*states.shape[:2], self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._linear(states, f"{name}.attention.self.{part}").view(by_head).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # Written out, since the fused kernel's backward pass is several times slower on short texts.
        with torch.autocast("cpu", enabled=False):
            scores = queries.float() @ keys.float().mT * keys.shape[-1] ** -0.5
            attended = (scores.masked_fill(~visible, -1e4).softmax(-1) @ values.float()).transpose(1, 2).flatten(2)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalize(states + self._drop(attended), f"{name}.attention.output")
        wide = functional.gelu(self._linear(states, f"{name}.intermediate.dense"))
        return self._normalize(states + self._drop(self._linear(wide, f"{name}.output.dense")), f"{name}.output")

    def _linear(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _normalize(self, states: Tensor, name: str) -> Tensor:
        gain, bias = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(states, gain.shape, gain, bias, self._config["layer_norm_eps"])

    def _drop(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        start = int(torch.randint(len(self._masks) - states.numel(), ()))
        return states * self._masks[start : start + states.numel()].view(states.shape)
