"""Writes a BERT encoder as an int8 ONNX graph, from plain arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from notewell.shared.models.checkpoint import Floats

_FUSED = "com.microsoft"
# Seven bits: processors without VNNI add two products in 16 bits, which full-range weights would overflow.
_LARGEST_WEIGHT = 63


def _quantize(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(_LARGEST_WEIGHT)
    return np.round(matrix / scales[:, None]).astype(np.int8), scales


def encoder_graph(weights: Mapping[str, Floats], config: Mapping[str, Any], *, first_only: bool = False) -> bytes:
    """A graph from texts' word vectors to their last states, or to their scores if the weights hold a `head`.

    With `first_only`, the last layer is worked out for the opening token alone.
    """
    graph = _Graph(weights, config)
    length = graph.node("Shape", "words", end=1)
    positions = graph.node("Slice", graph.constant(weights["positions"]), graph.constant([0]), length)
    states = graph.add_and_normalize(graph.node("Unsqueeze", positions, graph.constant([0])), "words", "embeddings")
    layers = config["num_hidden_layers"]
    for number in range(layers):
        states = graph.layer(states, f"encoder.layer.{number}", first_only=first_only and number == layers - 1)
    if "head.weight" in weights:
        scores = graph.node("MatMul", states, graph.constant(weights["head.weight"].T))
        states = graph.node("Add", scores, graph.constant(weights["head.bias"]))
    return graph.for_each_text(graph.node("Squeeze", states, graph.constant([0])))


class _Graph:
    def __init__(self, weights: Mapping[str, Floats], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any] | list[int]) -> str:
        array = np.array(value, np.int64) if isinstance(value, list) else np.ascontiguousarray(value)
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def layer(self, states: str, name: str, *, first_only: bool) -> str:
        keys, values = (self._linear(states, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if first_only:
            states = self.node("Slice", states, self.constant([0]), self.constant([1]), self.constant([1]))
        queries = self._linear(states, f"{name}.attention.self.query")
        heads = self._config["num_attention_heads"]
        attended = self.node("Attention", queries, keys, values, q_num_heads=heads, kv_num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self.add_and_normalize(attended, states, f"{name}.attention.output")
        # A few channels have a gain many times the rest's, and would take the whole int8 range for themselves.
        gains = np.abs(self._weights[f"{name}.attention.output.LayerNorm.weight"])
        excess = np.maximum(gains / np.median(gains), 1)
        evened = self.node("Mul", states, self.constant(1 / excess))
        wide = self.node("Gelu", self._linear(evened, f"{name}.intermediate.dense", excess), domain=_FUSED)
        return self.add_and_normalize(self._linear(wide, f"{name}.output.dense"), states, f"{name}.output")

    def add_and_normalize(self, first: str, second: str, name: str) -> str:
        gain, bias = (self.constant(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        # The fused SkipLayerNormalization takes four times as long as these two, which is a third of the whole model.
        return self.node("LayerNormalization", self.node("Add", first, second), gain, bias, epsilon=epsilon)

    def _linear(self, states: str, name: str, restore: Floats | float = 1.0) -> str:
        whole, scales = _quantize(self._weights[f"{name}.weight"] * restore)
        inputs = self.constant(whole.T), self.constant(scales), "", self.constant(self._weights[f"{name}.bias"])
        return self.node("DynamicQuantizeMatMul", states, *inputs, domain=_FUSED)

    def for_each_text(self, output: str) -> bytes:
        one, many, rows = helper.make_tensor_value_info, helper.make_tensor_sequence_value_info, [None, None]
        words, result = one("words", TensorProto.FLOAT, rows), one(output, TensorProto.FLOAT, rows)
        body = helper.make_graph(self._nodes, "encoder", [words], [result])
        loop = helper.make_node("SequenceMap", ["texts"], ["results"], body=body)
        texts, results = many("texts", TensorProto.FLOAT, rows), many("results", TensorProto.FLOAT, rows)
        # Inside the loop's body, the weights would be copied several times as the graph loads.
        graph = helper.make_graph([loop], "each", [texts], [results], self._constants)
        operators = [helper.make_opsetid("", 23), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=11).SerializeToString())
