"""Writes the network as a fused int8 ONNX graph, and reads the weights back.

The graph is built directly, with onnxruntime's fused operators and torch's weight names. So it needs no optimiser
pass at start-up, and a site can go on training from the shipped file alone.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from inbox_triage.training.lexical import LEXICAL_SHARE, SLOTS, STRIDE
from inbox_triage.training.network import SCORE_CENTRE
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

Weights = Mapping[str, NDArray[Any]]

# Seven bits: with eight, processors without VNNI saturate, and would score differently from those with it.
_MATRIX_RANGE, _EMBEDDING_RANGE = 63, 127
_FUSED = {"DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu"}
LEXICAL_WEIGHTS = "lexical.weight"
# A matrix may come with a factor for each input, by which the graph multiplies the input and divides the column.
DAMPING = "damping"
_WORDS = "encoder.embeddings.word_embeddings.weight"


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"t{len(self._nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Any, name: str = "") -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), name or f"c{len(self._constants)}"))
        return self._constants[-1].name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], name)

    def quantised(self, name: str) -> tuple[str, str]:
        """An int8 matrix with one scale per row of torch's matrix; a linear layer's is stored transposed."""
        matrix = self.weights[name] / self.weights.get(f"{name}.{DAMPING}", np.float32(1))
        scale = np.abs(matrix).max(axis=1).clip(1e-8) / (_EMBEDDING_RANGE if name == _WORDS else _MATRIX_RANGE)
        steps = np.round(matrix / scale[:, None]).astype(np.int8)
        return self.constant(steps if name == _WORDS else steps.T, name), self.constant(scale, f"{name}.scale")

    def linear(self, x: str, name: str) -> str:
        if (damping := f"{name}.weight.{DAMPING}") in self.weights:
            x = self.op("Mul", x, self.weight(damping))
        return self.op("DynamicQuantizeMatMul", x, *self.quantised(f"{name}.weight"), "", self.weight(f"{name}.bias"))

    def add_and_norm(self, x: str, skip: str, name: str, epsilon: float) -> str:
        """With Add for Sum, onnxruntime would fuse the two into an operator that is eight times slower."""
        gain, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", self.op("Sum", x, skip), gain, bias, epsilon=epsilon)

    def model(self, inputs: list[onnx.ValueInfoProto], outputs: list[str]) -> onnx.ModelProto:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "inbox_triage", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 19), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def encoder_graph(weights: Weights, config: Mapping[str, Any]) -> onnx.ModelProto:
    """`UrgencyNetwork.blended` for one unpadded window."""
    graph = _Graph(weights)
    x = _embed(graph, config["layer_norm_eps"])
    for index in range(config["num_hidden_layers"]):
        x = _layer(graph, x, f"encoder.encoder.layer.{index}", config)
    focus = graph.op("MatMul", graph.weight("focus.weight"), graph.op("Transpose", x, perm=[0, 2, 1]))
    pooled = graph.op("Flatten", graph.op("MatMul", graph.op("Softmax", focus), x))
    share = graph.op("Mul", pooled, graph.constant(np.float32(1 - LEXICAL_SHARE)), output="pooled")
    by_encoder = graph.op("Gemm", share, graph.weight("head.weight"), graph.weight("head.bias"), transB=1)
    log_odds = graph.op("Add", by_encoder, graph.op("Mul", _lexical(graph), graph.constant(np.float32(LEXICAL_SHARE))))
    points = graph.op("Mul", log_odds, graph.constant(np.float32(POINTS_PER_LOG_ODDS)))
    graph.op("Add", points, graph.constant(np.float32(SCORE_CENTRE)), output="score")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, [1, "tokens"]) for name in ("ids", "segments")]
    return graph.model(inputs, ["score", "pooled"])


def pair_head_graph() -> onnx.ModelProto:
    """Bradley-Terry: the sigmoid of the difference of two scores."""
    graph = _Graph({})
    strengths = graph.op("Div", "scores", graph.constant(np.float32(POINTS_PER_LOG_ODDS)))
    rows = graph.op("Unsqueeze", strengths, graph.constant([1]))
    graph.op("Sigmoid", graph.op("Sub", rows, strengths), output="matrix")
    return graph.model([helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["messages"])], ["matrix"])


def read_weights(model: onnx.ModelProto) -> dict[str, NDArray[np.float32]]:
    """The network's weights as the graph holds them, by torch's names."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights = {name: value for name, value in stored.items() if name.endswith((".weight", ".bias"))}
    for name, value in weights.items():
        if value.dtype == np.int8:
            matrix = (value if name == _WORDS else value.T) * stored[f"{name}.scale"][:, None]
            weights[name] = matrix * stored.get(f"{name}.{DAMPING}", np.float32(1))
    return weights


def _lexical(graph: _Graph) -> str:
    """`lexical.features` of the window, weighed."""
    ids = graph.op("Cast", graph.op("Squeeze", "ids", graph.constant([0])), to=TensorProto.INT64)
    firsts = graph.op("Slice", ids, graph.constant([0]), graph.constant([-1]))
    seconds = graph.op("Slice", ids, graph.constant([1]), graph.constant([2**31]))
    pairs = graph.op(
        "Add", graph.op("Mul", graph.op("Add", firsts, graph.constant(1)), graph.constant(STRIDE)), seconds
    )
    slots = graph.op("Unique", graph.op("Mod", graph.op("Concat", ids, pairs, axis=0), graph.constant(SLOTS)))
    root = graph.op("Sqrt", graph.op("Cast", graph.op("Shape", slots), to=TensorProto.FLOAT))
    return graph.op("Div", graph.op("ReduceSum", graph.op("Gather", graph.weight(LEXICAL_WEIGHTS), slots)), root)


def _embed(graph: _Graph, epsilon: float) -> str:
    steps, scales = graph.quantised(_WORDS)
    scale = graph.op("Unsqueeze", graph.op("Gather", scales, "ids"), graph.constant([2]))
    words = graph.op("Mul", graph.op("Cast", graph.op("Gather", steps, "ids"), to=TensorProto.FLOAT), scale)
    table, length = graph.weight("encoder.embeddings.position_embeddings.weight"), graph.op("Shape", "ids", start=1)
    places = graph.op("Slice", table, graph.constant([0]), length)
    segments = graph.op("Gather", graph.weight("encoder.embeddings.token_type_embeddings.weight"), "segments")
    return graph.add_and_norm(words, graph.op("Add", segments, places), "encoder.embeddings", epsilon)


def _layer(graph: _Graph, x: str, name: str, config: Mapping[str, Any]) -> str:
    epsilon = config["layer_norm_eps"]
    parts = [graph.linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
    width = len(graph.weights[f"{name}.attention.self.query.bias"])
    heads = config["num_attention_heads"] * width // config["hidden_size"]
    attended = graph.op("MultiHeadAttention", *parts, num_heads=heads)
    x = graph.add_and_norm(
        graph.linear(attended, f"{name}.attention.output.dense"), x, f"{name}.attention.output", epsilon
    )
    widened = graph.op("Gelu", graph.linear(x, f"{name}.intermediate.dense"))
    return graph.add_and_norm(graph.linear(widened, f"{name}.output.dense"), x, f"{name}.output", epsilon)
