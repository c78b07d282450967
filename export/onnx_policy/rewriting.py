"""Looking into an ONNX graph, and changing its nodes."""

from collections.abc import Iterable

import numpy as np
import onnx
import onnx.inliner
import onnx.parser

from onnx_policy.sessions import open_session
from onnx_policy.tensors import Arrays

# Softsign is within 0.08 of the angle, and each step of y + tan(atan(x) - y) cubes the error.
_REFINE = """
    sin{0} = Sin(y{0})  cos{0} = Cos(y{0})  x_sin{0} = Mul(x, sin{0})  x_cos{0} = Mul(x, cos{0})
    above{0} = Sub(x_cos{0}, sin{0})  below{0} = Add(x_sin{0}, cos{0})
    step{0} = Div(above{0}, below{0})  y{1} = Add(y{0}, step{0})
"""
_ATAN = f"""
<domain: "playsense", opset_import: ["": 18]>
Atan (slope) => (angle) {{
    low = Constant<value_float = -1e9>()  high = Constant<value_float = 1e9>()
    right_angle = Constant<value_float = 1.5707963>()
    single = Cast<to = 1>(slope)  x = Clip(single, low, high)
    share = Softsign(x)  y0 = Mul(share, right_angle)
    {_REFINE.format(0, 1)} {_REFINE.format(1, 2)}
    angle = CastLike(y2, slope)
}}
"""


def without_atan(contents: bytes) -> bytes:
    """Return the model with no Atan. CUDA lacks it, and one node on the CPU rules out a graph."""
    model = onnx.load_from_string(contents)
    atans = [node for node in model.graph.node if node.op_type == "Atan"]
    if not atans:
        return contents
    function = onnx.parser.parse_function(_ATAN)
    for node in atans:
        node.domain = function.domain
    model.functions.append(function)
    model.opset_import.append(onnx.helper.make_opsetid(function.domain, 1))
    inlined: bytes = onnx.inliner.inline_local_functions(model).SerializeToString()
    return inlined


def values_in(
    model: onnx.ModelProto, names: Iterable[str], feeds: Iterable[Arrays]
) -> Iterable[Arrays]:
    """Yield, for each feed, what the tensors with these names hold inside the graph."""
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    names = list(names)
    given = {output.name for output in model.graph.output}
    probed.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in given)
    session = open_session(probed.SerializeToString())
    for feed in feeds:
        yield dict(zip(names, map(np.asarray, session.run(names, feed)), strict=True))


def set_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    """Give the graph these nodes, less those and the weights that no output depends on."""
    needed = {output.name for output in graph.output}
    kept = []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            kept.append(node)
            needed.update(filter(None, node.input))
    weights = [tensor for tensor in graph.initializer if tensor.name in needed]
    for field, parts in (("node", kept[::-1]), ("initializer", weights), ("value_info", [])):
        graph.ClearField(field)
        getattr(graph, field).extend(parts)


def has_branches(graph: onnx.GraphProto) -> bool:
    """Whether a node holds a graph of its own, which may use any tensor outside it."""
    return any(attribute.HasField("g") for node in graph.node for attribute in node.attribute)
