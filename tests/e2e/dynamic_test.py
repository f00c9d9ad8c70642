"""Sizes from data, branches, loops and effects, from graph IR to numbers, against NumPy."""

import json
import subprocess

import numpy as np
import pytest

from tests.e2e.harness import Compiled, tool

SOURCE = """
// The elements of x from the start, as many as data says, and their sum.
relax.func @prefix(%x: tensor<[n], f32>, %count: tensor<[1], i64>)
    -> ("twice": tensor<[?], f32>, "again": tensor<[?], f32>, "same": tensor<[n], f32>) {
  %s = relax.to_shape %count : tensor<[1], i64>
  %k = relax.match_cast %s binds [k] : shape<[?]> to shape<[k]>
  %head = relax.slice %x begins [0] sizes [k] steps [1] using(%k : shape<[k]>) : tensor<[n], f32>
  %y = relax.add %head, %head : tensor<[k], f32>, tensor<[k], f32>
  relax.return %y, %y, %x : tensor<[k], f32>, tensor<[k], f32>, tensor<[n], f32>
}

// A product of data-dependent matrices, whose kernel has memory of its own.
relax.func @outer(%x: tensor<[1, 1], f32>, %sizes: tensor<[2], i64>) -> tensor<[?, ?], f32> {
  %s = relax.to_shape %sizes : tensor<[2], i64>
  %k = relax.match_cast %s binds [r, c] : shape<[?, ?]> to shape<[r, c]>
  %a = relax.broadcast_to %x to [r, c] using(%k : shape<[r, c]>) : tensor<[1, 1], f32>
  %b = relax.exp %a {tir.no_fuse} : tensor<[r, c], f32>
  %t = relax.transpose %b axes [1, 0] : tensor<[r, c], f32>
  %p = relax.matmul %b, %t : tensor<[r, c], f32>, tensor<[c, r], f32>
  %q = relax.softmax %p axis 1 : tensor<[r, r], f32>
  %y = relax.add %p, %q : tensor<[r, r], f32>, tensor<[r, r], f32>
  relax.return %y : tensor<[r, r], f32>
}

relax.func @cast(%x: tensor<[?, ?], f32>, %like: tensor<[n], f32>) -> tensor<[?, 4], f32> {
  %y = relax.match_cast %x binds [k] : tensor<[?, ?], f32> to tensor<[k, 4], f32> // CAST
  relax.return %y : tensor<[k, 4], f32>
}

relax.func @choose(%c: i1, %a: tensor<[m], f32>, %b: tensor<[n], f32>)
    -> (tensor<[?], f32>, tensor<[m], f32>, shape<[?]>) {
  %y, %z = relax.if %c : i1 -> tensor<[?], f32>, tensor<[m], f32> {
    %e = relax.exp %a : tensor<[m], f32>
    relax.yield %e, %e : tensor<[m], f32>, tensor<[m], f32>
  } else {
    relax.yield %b, %a : tensor<[n], f32>, tensor<[m], f32>
  }
  %s = relax.shape_of %y : tensor<[?], f32>
  relax.return %y, %z, %s : tensor<[?], f32>, tensor<[m], f32>, shape<[?]>
}

relax.func @scan(%x: tensor<[n], f32>) -> (tensor<[1], f32>, tensor<[n, 1], f32>) {
  %zero = relax.constant tensor<[1], f32> = dense<0.0>
  %n = relax.shape [n]
  %last, %all = relax.loop(%i: shape<[i]>, %sum: tensor<[1], f32>) count(%n : shape<[n]>)
      from(%zero : tensor<[1], f32>) -> tensor<[1], f32>, tensor<[n, 1], f32> {
    %e = relax.slice %x begins [i] sizes [1] steps [1] using(%i : shape<[i]>) : tensor<[n], f32>
    %next = relax.add %sum, %e : tensor<[1], f32>, tensor<[1], f32>
    relax.yield %next, %next : tensor<[1], f32>, tensor<[1], f32>
  }
  relax.return %last, %all : tensor<[1], f32>, tensor<[n, 1], f32>
}

// (a, b) becomes (b, a ++ b), and (p, q) becomes (q, p), while b is short and the count lasts.
relax.func @words(%a0: tensor<[m], i32>, %b0: tensor<[n], i32>,
                  %count: i64, %limit: tensor<[1], i64>)
    -> (tensor<[?], i32>, tensor<[?], i32>, tensor<[1], i64>, tensor<[?, 1], i64>) {
  %one = relax.constant tensor<[1], i64> = dense<1>
  %go = relax.less %one, %limit : tensor<[1], i64>, tensor<[1], i64>
  %r:5 = relax.loop(%i: shape<[i]>, %a: tensor<[?], i32>, %b: tensor<[?], i32>,
                    %p: tensor<[1], i64>, %q: tensor<[1], i64>)
      count(%count : i64) while(%go : tensor<[1], i1>)
      from(%a0, %b0, %one, %limit
           : tensor<[m], i32>, tensor<[n], i32>, tensor<[1], i64>, tensor<[1], i64>)
      -> tensor<[?], i32>, tensor<[?], i32>, tensor<[1], i64>, tensor<[1], i64>,
         tensor<[?, 1], i64> {
    %ea = relax.match_cast %a binds [u] : tensor<[?], i32> to tensor<[u], i32>
    %eb = relax.match_cast %b binds [v] : tensor<[?], i32> to tensor<[v], i32>
    %ab = relax.concat %ea, %eb axis 0 : tensor<[u], i32>, tensor<[v], i32>
    %shape = relax.shape_of %ab : tensor<[u + v], i32>
    %length = relax.to_tensor %shape : shape<[u + v]>
    %more = relax.less %length, %limit : tensor<[1], i64>, tensor<[1], i64>
    relax.yield %more, %b, %ab, %q, %p, %length : tensor<[1], i1>, tensor<[?], i32>,
        tensor<[u + v], i32>, tensor<[1], i64>, tensor<[1], i64>, tensor<[1], i64>
  }
  relax.return %r#0, %r#1, %r#2, %r#4
      : tensor<[?], i32>, tensor<[?], i32>, tensor<[1], i64>, tensor<[?, 1], i64>
}

// Row i is x, doubled once for each j < i at which the mask is set. A loop reads x again and again.
relax.func @nested(%x: tensor<[n], f32>, %mask: tensor<[m], i1>) -> tensor<[m, n], f32> {
  %m = relax.shape [m]
  %base = relax.negative %x {tir.no_fuse} : tensor<[n], f32>
  %rows = relax.loop(%i: shape<[i]>) count(%m : shape<[m]>) -> tensor<[m, n], f32> {
    %start = relax.negative %base {tir.no_fuse} : tensor<[n], f32>
    %row = relax.loop(%j: shape<[j]>, %v: tensor<[n], f32>) count(%i : shape<[i]>)
        from(%start : tensor<[n], f32>) -> tensor<[n], f32> {
      %set = relax.slice %mask begins [j] sizes [1] steps [1] using(%j : shape<[j]>)
          : tensor<[m], i1>
      %next = relax.if %set : tensor<[1], i1> -> tensor<[n], f32> {
        %d = relax.add %v, %v : tensor<[n], f32>, tensor<[n], f32>
        relax.yield %d : tensor<[n], f32>
      } else {
        relax.yield %v : tensor<[n], f32>
      }
      relax.yield %next : tensor<[n], f32>
    }
    relax.yield %row : tensor<[n], f32>
  }
  relax.return %rows : tensor<[m, n], f32>
}

relax.func @effects(%x: tensor<[n, 2], f32>, %ok: i1) -> tensor<[n, 2], f32> {
  %s = relax.shape_of %x : tensor<[n, 2], f32>
  relax.print "before"(%x, %s, %ok) : tensor<[n, 2], f32>, shape<[n, 2]>, i1
  relax.assert %ok, "the flag {} must be set" : i1 // ASSERT
  relax.print "after"(%ok) : i1
  relax.return %x : tensor<[n, 2], f32>
}

tir.func private @fill(%value: ui8, out %y: buffer<[3], ui8>) {
  tir.block "fill" spatial(i < 3) into %y[i] : buffer<[3], ui8> {
    %bits = tir.signless %value : ui8
    tir.yield %bits : i8
  }
}
relax.func @scalars(%a: ui8, %b: tensor<[], ui8>) -> (tensor<[3], ui8>, ui8) {
  %t = relax.to_tensor %a : ui8
  %sum = relax.add %t, %b : tensor<[], ui8>, tensor<[], ui8>
  %s = relax.to_scalar %sum : tensor<[], ui8>
  %y = relax.call_tir @fill(%s) : ui8 -> tensor<[3], ui8>
  relax.return %y, %a : tensor<[3], ui8>, ui8
}
"""

EXTERNAL = """
relax.extern pure @scale(tensor<[n], f32>, f32) -> tensor<[n], f32>
relax.extern @"my.refuse"(tensor<[n], f32>) -> tensor<[], i1>
relax.func @scaled(%x: tensor<[m], f32>, %by: f32) -> tensor<[m], f32> {
  %e = relax.add %x, %x : tensor<[m], f32>, tensor<[m], f32>
  %y = relax.call_extern pure @scale(%e, %by) : tensor<[m], f32>, f32 -> tensor<[m], f32>
  relax.return %y : tensor<[m], f32>
}
relax.func @refused(%x: tensor<[m], f32>) -> tensor<[m], f32> {
  %unused = relax.call_extern @"my.refuse"(%x) : tensor<[m], f32> -> tensor<[], i1>
  relax.return %x : tensor<[m], f32>
}
"""
LIBRARY = "--library=tests/e2e/externals.so"


class Program(Compiled):
    def __init__(self, text, folder, *flags):
        (folder / "graph.mlir").write_text(text)
        super().__init__(folder / "graph.mlir", folder, *flags)

    def command(self, function, *arguments):
        command = ["tir-run", str(self.path), f"--function={function}", "--threads=2"]
        for i, argument in enumerate(arguments):
            if not isinstance(argument, str):
                np.save(self.folder / f"in{i}.npy", argument)
                argument = f"--input={self.folder}/in{i}.npy"
            command.append(argument)
        return command

    def expect(self, function, arguments, *expected):
        paths = [self.folder / f"out{i}.npy" for i in range(len(expected))]
        tool(*self.command(function, *arguments), *(f"--output={path}" for path in paths))
        for path, value in zip(paths, expected, strict=True):
            np.testing.assert_allclose(np.load(path), value, rtol=1e-5, strict=True)

    def fail(self, function, *arguments):
        done = subprocess.run(self.command(function, *arguments), capture_output=True, text=True)
        assert done.returncode == 1, done
        assert "error:" in done.stderr
        assert "crash" not in done.stderr
        assert "signal" not in done.stderr
        return done


@pytest.fixture(scope="module", params=["--target=cpu", "--reference"])
def program(request, tmp_path_factory):
    return Program(SOURCE, tmp_path_factory.mktemp("program"), request.param)


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    return Program(EXTERNAL, tmp_path_factory.mktemp("external"))


def floats(*shape):
    return np.random.default_rng(sum(shape)).uniform(-1, 1, shape).astype(np.float32)


def place(marker):
    """How an error names the line of SOURCE that has this comment."""
    return f"graph.mlir:{SOURCE[: SOURCE.index('// ' + marker)].count(chr(10)) + 1}:"


@pytest.mark.parametrize("count", [0, 1, 37, 5000])
def test_size_from_data(program, count):
    x = floats(5000)
    program.expect("prefix", [x, np.array([count])], 2 * x[:count], 2 * x[:count], x)


@pytest.mark.parametrize(("rows", "columns"), [(0, 3), (1, 1), (130, 700)])
def test_kernels_of_sizes_from_data(program, rows, columns):
    expected = np.full((rows, rows), columns * np.exp(0.5) + 1 / max(rows, 1), np.float32)
    program.expect("outer", [np.float32([[0.25]]), np.array([rows, columns])], expected)


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ([-3, 2], "the size -3 comes from the data"),
        ([2, 2**62], f"the size {2**62} comes from the data"),
        ([2**32, 2**32], "overflows"),
        ([2**24, 2**24], "out of memory"),
    ],
)
def test_impossible_sizes(program, sizes, cause):
    assert cause in program.fail("outer", floats(1, 1), np.array(sizes)).stderr


def test_size_beyond_the_tensor(program):
    assert "graph.mlir:" in program.fail("prefix", floats(4), np.array([5])).stderr


def test_describe(program):
    report = json.loads(tool(*program.command("prefix"), "--describe", "--json"))["functions"][0]
    assert [output["shape"] for output in report["outputs"]] == [["?"], ["?"], ["n"]]
    assert "twice: f32[?]" in tool(*program.command("prefix"), "--describe")


def test_cast(program):
    program.expect("cast", [floats(3, 4), floats(1)], floats(3, 4))


@pytest.mark.parametrize(("m", "n"), [(3, 2000), (0, 1)])
def test_branch(program, m, n):
    a, b = floats(m), floats(n)
    program.expect("choose", [np.True_, a, b], np.exp(a), np.exp(a), np.array([m]))
    program.expect("choose", [np.False_, a, b], b, a, np.array([n]))


@pytest.mark.parametrize("n", [0, 1, 50])
def test_counted_loop(program, n):
    x = np.arange(n, dtype=np.float32)
    program.expect("scan", [x], x.sum(keepdims=True), np.cumsum(x).reshape(n, 1))


@pytest.mark.parametrize(
    ("count", "limit"), [(-1, 9), (9, 0), (1, 99), (4, 99), (2**63 - 1, 100_000)]
)
def test_loop_of_growing_and_swapped_values(program, count, limit):
    first, second = np.int32([1, 2]), np.int32([3])
    a, b, lengths = first, second, []
    while len(lengths) < count and (lengths or [1])[-1] < limit:
        a, b = b, np.concatenate([a, b])
        lengths.append(len(b))
    swapped = np.array([limit if len(lengths) % 2 else 1])
    stack = np.array(lengths, np.int64).reshape(-1, 1)
    program.expect(
        "words", [first, second, np.int64(count), np.array([limit])], a, b, swapped, stack
    )


def test_nested_control(program):
    x, mask = floats(1500), np.array([True, False, True, True, False])
    factors = np.float32([1, 2, 2, 4, 8])
    program.expect("nested", [x, mask], factors[:, None] * x)


def test_print_and_assert(program):
    x = np.float32([[1, 2.5], [-3, np.inf]])
    before = "before: f32[2, 2] = [[1, 2.5], [-3, inf]], i64[2] = [2, 2], bool = "
    printed = tool(*program.command("effects", x, np.True_))
    assert printed.startswith(before + "true\nafter: bool = true\n")
    failed = program.fail("effects", x, np.False_)
    assert failed.stdout == before + "false\n"
    assert f"{place('ASSERT')} the flag {{}} must be set" in failed.stderr


def test_scalars(program):
    program.expect("scalars", [np.uint8(200), np.uint8(50)], np.uint8([250] * 3), np.uint8(200))


def test_failing_cast(tmp_path):
    text = """relax.func @main(%x: tensor<[n], f32>, %v: tensor<[2], i64>) -> tensor<[n], f32> {
      %s = relax.to_shape %v : tensor<[2], i64>
      %c = relax.match_cast %s binds [k] : shape<[?, ?]> to shape<[k, n * 4 * k]>
      relax.return %x : tensor<[n], f32>
    }"""
    program = Program(text, tmp_path)
    program.expect("main", [floats(3), np.array([2, 24])], floats(3))
    message = program.fail("main", floats(3), np.array([2, 7])).stderr
    assert "graph.mlir:3: cannot cast the sizes [2, 7] to shape<[k, k * n * 4]>" in message
    assert "which here means [2, 24]" in message
    # 2^16 * 4 * 2^46 wraps around to 0.
    assert "overflows" in program.fail("main", floats(2**16), np.array([2**46, 0])).stderr


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("f16", "f2"),
        ("bf16", "f4"),
        ("f64", "f8"),
        ("ui16", "u2"),
        ("ui64", "u8"),
        ("i8", "i1"),
        ("i1", "?"),
    ],
)
def test_element_types(tmp_path, name, dtype):
    text = """relax.func @main(%c: i1, %x: tensor<[n], T>, %s: T) -> (tensor<[?], T>, T) {
      %t = relax.to_tensor %s : T
      %one = relax.reshape %t to [1] : tensor<[], T>
      %y = relax.if %c : i1 -> tensor<[?], T> {
        relax.yield %x : tensor<[n], T>
      } else {
        relax.yield %one : tensor<[1], T>
      }
      relax.print "x"(%x) : tensor<[n], T>
      relax.return %y, %s : tensor<[?], T>, T
    }"""
    program = Program(text.replace("T", name), tmp_path)
    x = np.array([0, 1, 96]).astype(dtype)
    program.expect("main", [np.True_, x, x[2]], x, x[2])
    program.expect("main", [np.False_, x, x[2]], x[2:], x[2])
    shown = "[false, true, true]" if name == "i1" else "[0, 1, 96]"
    assert tool(*program.command("main", np.True_, x, x[2])).split("\n")[0].endswith(shown)


def test_external_functions(external):
    external.expect("scaled", [floats(9), np.float32(3), LIBRARY], 6 * floats(9))
    message = external.fail("refused", floats(2), LIBRARY).stderr
    assert "graph.mlir:10: the external function 'my.refuse' failed: not today" in message


def test_missing_external_functions(external):
    missing = external.fail("scaled").stderr.splitlines()[1:]
    assert [line.split()[-1] for line in missing] == ["tir_extern_scale", "tir_extern_my_refuse"]
    assert (
        "cannot load the library 'none.so'" in external.fail("scaled", "--library=none.so").stderr
    )
    assert "function 'my.refuse'" in tool("tir-run", external.path, "--describe")
