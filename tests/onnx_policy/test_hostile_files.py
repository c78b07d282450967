"""Whatever a file holds, only PolicyError comes out, and nothing huge is made."""

import contextlib
import json

import hypothesis.strategies as st
import numpy as np
import onnx.parser
import psutil
import pytest
from hypothesis import given

from onnx_policy import ExportError, Policy, PolicyError, TensorSpec
from onnx_policy.checksum import sealed
from onnx_policy.description import describe
from onnx_policy.metadata import dump
from onnx_policy.tensors import zeros

NAMES = st.sampled_from(["state", "noise", "game", "fp16", "x", "y", "m", "next_m"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | NAMES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=6,
)
RECURRENT = """(float[batch, 2] x, float[batch, 2] m) => (float[batch, 2] y, float[batch, 2] next_m)
    { y = Add(x, m)  next_m = Neg(x) }"""


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("hostile") / "a.onnx"

    def write(graph, **metadata):
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 18]> net {graph}')
        path.write_bytes(
            sealed(model, {"playsense": json.dumps({"format_version": 1, **metadata})})
        )
        return path

    return write


def use(path):
    with contextlib.suppress(PolicyError):
        policy = Policy(path, "cpu")
        for players in [0], [1, 0]:
            policy(zeros(policy.inputs, len(players)), players)
        json.dumps(describe(policy), allow_nan=False)
        policy.require_game("doom")


@given(st.dictionaries(NAMES, JSON, max_size=3))
def test_any_metadata(write, metadata):
    use(write(RECURRENT, **metadata))


@given(st.dictionaries(st.integers(0), st.integers(0, 255), min_size=1, max_size=3))
def test_any_damage_to_a_file_with_no_checksum(write, changes):
    path = write(RECURRENT, state={"m": "next_m"})
    contents = bytearray(path.read_bytes().replace(b"_crc32", b"_other"))
    for place, byte in changes.items():
        contents[place % len(contents)] = byte
    path.write_bytes(contents)
    use(path)


@pytest.mark.parametrize("shape", [f"{2**26 + 1}", f"0, {2**62}, {2**62}", ", ".join("1" * 70)])
def test_an_input_that_could_not_be_made_is_refused(write, shape):
    with pytest.raises(PolicyError, match=r"at most 16 axes|256 MiB"):
        Policy(write(f"(float[batch, {shape}] x) => (int64 y) {{ y = Size(x) }}"))


def test_test_vectors_have_a_limit(write):
    with pytest.raises(PolicyError, match="too many"):
        describe(Policy(write(f"(uint8[batch, {2**24}] x) => (int64 y) {{ y = Size(x) }}")))


def test_a_huge_constant_is_not_made_on_opening(write):
    path = write(
        f"""(float[batch, 1] x) => (float[batch, n] y) <int64[1] size = {{{10**8}}}>
        {{ big = ConstantOfShape(size)  y = Add(x, big) }}"""
    )
    before = psutil.Process().memory_info().rss
    _kept = Policy(path, "cpu")
    assert psutil.Process().memory_info().rss - before < 10**8


def test_an_output_that_belies_its_declared_shape_is_refused(write):
    graph = "(int64[batch, 1] x) => (int64[batch, 1] y) { y = Concat<axis = 0>(x, x) }"
    with pytest.raises(PolicyError, match=r"\(6, 1\), and declares"):
        Policy(write(graph))({"x": np.zeros((3, 1), np.int64)})


def test_a_scalar_does_not_pass_for_a_value_a_player(write):
    policy = Policy(write("(float[batch] x) => (int64 action) { action = Size(x) }"))
    assert policy.outputs["action"] != TensorSpec((), np.dtype(np.int64))


def test_a_games_name_brings_no_control_code_to_the_terminal(write):
    with pytest.raises(PolicyError, match="names no game"):
        Policy(write(RECURRENT, game="\x1b[2J")).require_game("doom")


def test_metadata_that_could_not_be_read_is_not_written():
    with pytest.raises(ExportError, match="nested"):
        dump({"a": json.loads("[" * 40 + "]" * 40)})
