"""What the tools may replace, and how they treat links, modes, streams and odd paths."""

import io
import os
import resource
import shutil
import stat
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.tools.files import folder
from tests.tools.files.folder import assert_compiles, assert_computes, refused, run, snapshot

RUN = "tir-run m.so --input=x.npy"
FOLD = "tir-opt m.mlir --relax-fold-constants"
WRITERS = [
    ("tir-translate --import-onnx m.onnx -o {}", ".mlir"),
    (FOLD + " -o {}", ".mlir"),
    ("tir-reduce m.mlir -o {} -- sh -c '! grep -q tir.weights $0' m.mlir", ".mlir"),
    ("tir-compile m.mlir -O0 -o {}", ".so"),
    ("tir-compile m.mlir -O0 -o {}", ".a"),
    ("tir-compile m.mlir -O0 -o p.so --save-parameters={}", ".safetensors"),
    ("tir-opt m.mlir --relax-extract-parameters=file={}", ".safetensors"),
    ("tir-opt m.mlir --relax-draw-graph=file={}", ".dot"),
    ("tir-opt m.mlir --cse --mlir-generate-reproducer={}", ".mlir"),
    ("tir-opt m.mlir --cse --log-actions-to={}", ".log"),
    ("tir-opt m.mlir --snapshot-op-locations=filename={}", ".txt"),
    (RUN + " --output=/dev/null --output={}", ".npy"),
]


@pytest.fixture(autouse=True)
def model(own_folder):
    folder.save_model()
    run("tir-compile m.mlir -O0 -o m.so")


@pytest.mark.parametrize(("command", "suffix"), WRITERS)
def test_links_modes_and_paths(command, suffix, monkeypatch):
    odd = Path("100%d%%")
    odd.mkdir()
    monkeypatch.setenv("TMPDIR", str(odd.absolute()))
    target, link = odd / ("%" + "n" * (254 - len(suffix)) + suffix), Path("link" + suffix)
    link.symlink_to("second")
    Path("second").symlink_to(target)
    run(command.format(link))
    size = target.stat().st_size
    assert size > 0
    target.write_text("old")
    target.chmod(0o640)
    for path in [link, target]:
        run(command.format(path))
        assert stat.S_IMODE(target.stat().st_mode) == 0o640
        assert target.stat().st_size > 3
    assert link.is_symlink()
    assert Path("second").is_symlink()
    assert not [name for name in snapshot() if "tir-" in name]
    if suffix == ".mlir":
        for path in [link, target]:
            assert b"tir.weights" in run(f"tir-opt {path}")


@pytest.mark.parametrize(("command", "suffix"), WRITERS)
def test_a_descriptor_is_appended_to(command, suffix):
    Path("out" + suffix).symlink_to("/dev/stdout")
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        run(command.format("out" + suffix), stdout=log)
    assert Path("log").read_bytes().startswith(b"earlier\n")
    assert Path("log").stat().st_size > 100


def test_outputs_share_a_descriptor_and_its_position():
    with Path("log").open("wb", buffering=0) as log:
        log.write(b"first")
        run(f"{RUN} --output=/dev/stdout --output=/dev/fd/1", stdout=log)
        log.write(b"last")
    contents = io.BytesIO(Path("log").read_bytes())
    assert contents.read(5) == b"first"
    np.testing.assert_array_equal(np.load(contents), folder.X * folder.V)
    np.testing.assert_array_equal(np.load(contents), folder.X - folder.W)
    assert contents.read() == b"last"


@pytest.mark.parametrize(("command", "suffix"), WRITERS)
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_no_output_replaces_an_input_of_another_kind(command, suffix, link):
    tool = command.split()[0]
    link({"tir-translate": "m.onnx", "tir-run": "m.so"}.get(tool, "m.mlir.weights"), "a" + suffix)
    assert "it is an input of this command, as 'm." in refused(command.format("a" + suffix))


@pytest.mark.parametrize(
    "command",
    [
        "tir-translate --import-onnx m.onnx -o m.onnx",
        "tir-translate --import-onnx outer.onnx -o data.safetensors",
        "tir-compile outer.onnx -o p.so --save-parameters=data.safetensors",
        "tir-compile m.onnx --bind=x=x.so -o x.so",
        "tir-compile m.onnx --plugin=plugin.so -o ./plugin.so",
        "tir-compile m.onnx --tuning-db=empty.so -o empty.so",
        "tir-compile m.onnx --schedule=schedule.so -o schedule.so",
        "tir-opt m.mlir --tir-load-schedule=file=schedule.so -o schedule.so",
        "tir-opt m.mlir --transform-preload-library=transform-library-paths=s.mlir -o s.mlir",
        "tir-opt m.mlir --transform-preload-library=transform-library-paths=all -o all/s.mlir",
        "tir-opt m.mlir --snapshot-op-locations=filename=m.mlir.weights -o new",
        "tir-opt m.mlir --cse --mlir-generate-reproducer=m.mlir",
        "tir-reduce m.mlir -o t.sh -- sh t.sh {}",
        "tir-reduce m.mlir -o t.sh -- sh -c 'sh t.sh $0' {}",
        "tir-reduce m.mlir -o s.mlir -- sh t.sh {} --tir-load-schedule=file=s.mlir",
        "tir-opt m.mlir --tir-bind-inputs=inputs=x=x.npy -o x.npy",
        "tir-opt m.mlir --cse --check-each-pass --input=x=x.npy -o x.npy",
        "tir-opt m.mlir --relax-draw-graph=file=m.mlir",
        "tir-opt m.mlir --relax-extract-parameters=file=m.mlir",
        "tir-opt m.mlir --remarks-filter=. --remark-format=yaml --remarks-output-file=m.mlir",
        "tir-opt @flags -o flags",
        "tir-tune m.onnx --db=db.jsonl --plot=m.onnx",
        "tir-run p.so --parameters=p.safetensors --input=x.npy --output=y --output=p.safetensors",
    ],
)
def test_every_kind_of_input_is_spared(command):
    onnx.save(
        folder.make_model(),
        "outer.onnx",
        save_as_external_data=True,
        location="data.safetensors",
        size_threshold=0,
    )
    shutil.copy("x.npy", "x.so")
    shutil.copy(folder.PLUGIN, "plugin.so")
    Path("empty.so").touch()
    Path("flags").write_text("m.mlir")
    Path("schedule.so").write_text("""
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%r: !transform.any_op {transform.readonly}) {
            transform.yield
          }
        }""")
    Path("all").mkdir()
    for copy in ["s.mlir", "all/s.mlir"]:
        shutil.copy("schedule.so", copy)
    Path("t.sh").write_text("exit 1")
    if command.startswith("tir-run"):
        run("tir-compile m.onnx -O0 -o p.so --save-parameters=p.safetensors")
    assert "it is an input of this command" in refused(command)


@pytest.mark.parametrize("database", ["m.onnx", "notes", "m.mlir.weights"])
def test_records_are_appended_only_to_records(database):
    Path("notes").write_text('{"one": "line"}\n')
    assert database in refused(f"tir-tune m.mlir --trials=1 --db={database}")


def test_an_output_may_replace_an_input_of_its_kind():
    run(f"{FOLD} -o m.mlir")
    assert_compiles("m.mlir")
    run(f"{RUN} --output=x.npy --output=z.npy")
    np.testing.assert_array_equal(np.load("x.npy"), folder.X * folder.V)


@pytest.mark.parametrize(
    ("command", "path"),
    [("tir-opt m.mlir", "m.mlir"), (f"{RUN} --output=y --output=/dev/stdout", "x.npy")],
)
def test_nothing_is_appended_to_an_input(command, path):
    with Path(path).open("a") as same:
        assert "it is an input" in refused(command, stdout=same)


@pytest.mark.parametrize("flags", ["", "--split-input-file"])
def test_only_a_whole_result_replaces_the_input(flags):
    fine = "func.func private @fine()\n// -----\n"
    Path("k.mlir").write_text(fine + "func.func @f() // expected-error {{public visibility}}")
    command = f"tir-opt k.mlir --verify-diagnostics {flags} -o "
    assert "it is an input" in refused(command + "k.mlir")
    run(command + "other.mlir")
    Path("k.mlir").write_text(fine + "func.func private @f()")
    run(command + "k.mlir")
    assert "@fine" in Path("k.mlir").read_text()


@pytest.mark.parametrize("name", ["m.mlir", "copy.mlir"])
def test_ir_that_does_not_parse_keeps_its_weights(name):
    Path(name).write_text(Path("m.mlir").read_text() + "oops")
    refused(f"tir-opt {name} --log-actions-to=m.mlir.weights")


def test_ir_on_standard_input_keeps_its_weights():
    command = "tir-opt - --relax-fold-constants -o m.mlir"
    Path("m.mlir").rename("moved.mlir")
    assert "keeps its weights there" in refused(command, input=Path("moved.mlir").read_bytes())
    for copy in [lambda *_: None, shutil.copy, os.link]:
        copy("moved.mlir", "m.mlir")
        with Path("moved.mlir").open() as source:
            assert "keeps its weights there" in refused(command, stdin=source)
        Path("m.mlir").unlink(missing_ok=True)


@pytest.mark.parametrize("is_pipe", [False, True])
def test_ir_on_standard_input_may_be_replaced(is_pipe):
    with Path("m.mlir").open("rb") as file:
        source = {"input": file.read()} if is_pipe else {"stdin": file}
        run("tir-opt - --relax-fold-constants -o m.mlir", **source)
    assert_compiles("m.mlir")


def test_a_new_side_file_is_as_private_as_its_ir():
    Path("new").touch(mode=0o600)
    run("tir-opt m.mlir -o new", umask=0o022)
    assert stat.S_IMODE(Path("new.weights").stat().st_mode) == 0o600


def test_the_last_drawing_stays():
    draw = "--relax-draw-graph=file=g.dot"
    run(f"{FOLD} {draw}")
    last = Path("g.dot").read_text()
    run(f"tir-opt m.mlir {draw} --relax-fold-constants {draw}")
    assert Path("g.dot").read_text() == last
    text = Path("m.mlir").read_text()
    Path("two.mlir").write_text(text + "\n// -----\n" + text.replace("@main", "@second"))
    run(f"tir-opt two.mlir --split-input-file {draw}")
    assert "second" in Path("g.dot").read_text()


def test_a_copy_of_the_ir_keeps_its_weights():
    shutil.copy("m.mlir", "copy.mlir")
    message = refused("tir-opt copy.mlir --relax-fold-constants -o m.mlir")
    assert "the input 'copy.mlir' keeps its weights there" in message


@pytest.mark.parametrize(
    "command",
    [
        f"{RUN} --output=x.npy --output=hard",
        f"{RUN} --output=new --output=dangling",
        "tir-opt m.mlir --relax-draw-graph=file=new -o dangling",
        "tir-opt m.mlir --relax-draw-graph=file=new.weights -o new",
        "tir-opt m.mlir --relax-extract-parameters=file=new -o new",
        "tir-opt m.mlir --mlir-generate-reproducer=new -o new",
        "tir-compile m.mlir -o dangling.so --save-parameters=dangling.safetensors",
        "tir-tune m.mlir --db=new --plot=./new",
    ],
)
def test_two_outputs_are_not_one_file(command):
    os.link("x.npy", "hard")
    for suffix in ["", ".so", ".safetensors"]:
        os.symlink("new", "dangling" + suffix)
    assert "two outputs would go to" in refused(command)


@pytest.mark.parametrize(
    ("command", "beside"),
    [
        ("tir-compile m.mlir -O0 -o new.a", "new.h"),
        ("tir-opt m.mlir -o new", "new.weights"),
        ("tir-translate --import-onnx m.onnx -o new", "new.weights"),
    ],
)
def test_a_file_beside_the_named_one_must_be_tirs(command, beside):
    Path(beside).write_text("// My own work.\n")
    assert f"{beside}': it would replace a file that tir did not write" in refused(command)
    Path(beside).unlink()
    run(command)
    run(command)


def test_a_header_that_was_added_to_is_kept():
    run("tir-compile m.mlir -O0 -o m.a")
    with Path("m.h").open("a") as header:
        header.write("int mine(void);\n")
    assert "tir did not write" in refused("tir-compile m.mlir -O0 -o m.a")


def test_a_failure_keeps_the_side_file_and_the_files_of_passes():
    refused(f"{FOLD} --emit-bytecode-version=4 -o m.mlir")
    refused("tir-opt m.mlir --relax-extract-parameters=file=p --tir-fix-dims=dims=no=1 -o m.mlir")


def test_a_reproducer_goes_to_any_folder(monkeypatch):
    Path("100%").mkdir()
    monkeypatch.setenv("TMPDIR", "100%")
    Path("crash.mlir").write_text("func.func @abort() { return }")
    command = f"tir-opt --plugin={folder.PLUGIN}"
    assert folder.start(f"{command} crash.mlir --test-misbehave").returncode == 1
    (reproducer,) = Path("100%").iterdir()
    assert b"crashed on @abort" in folder.start(f"{command} --run-reproducer {reproducer}").stderr


def limited(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


@pytest.mark.parametrize(("command", "suffix"), WRITERS)
def test_a_size_limit_is_an_ordinary_error(command, suffix):
    message = refused(command.format("new" + suffix), **limited(resource.RLIMIT_FSIZE, 40))
    assert "File too large" in message


def test_a_size_limit_that_only_the_linked_library_passes():
    limit = Path("m.so").stat().st_size - 1
    message = refused("tir-compile m.mlir -O0 -o m.so", **limited(resource.RLIMIT_FSIZE, limit))
    assert "cannot write 'm.so': File too large" in message
    assert_computes("m.so")


@pytest.mark.parametrize(
    "command",
    ["tir-opt m.mlir", "tir-opt --show-dialects", "tir-opt --list-passes", RUN]
    + [f"tir-{x} --help" for x in ["opt", "compile", "translate", "tune", "reduce", "new-pass"]],
)
def test_standard_output_is_full_or_closed(command):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in refused(command, stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in refused(command, stdout=writer)
    os.close(writer)


@pytest.mark.parametrize(
    "command",
    [
        "tir-opt m.mlir --cse --mlir-print-ir-after-all -o new.so",
        "tir-compile m.mlir -O0 --mlir-timing -o new.so",
    ],
)
def test_lost_messages_are_no_failure(command):
    with Path("/dev/full").open("w") as full:
        for options in [{"stderr": full}, {"preexec_fn": lambda: os.close(2)}]:
            run(command, **options)
            Path("new.so").unlink()


def test_what_a_pass_cannot_print_is_a_failure():
    Path("print.mlir").write_text("""
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%r: !transform.any_op {transform.readonly}) {
            transform.print
            transform.yield
          }
        }""")
    with Path("/dev/full").open("w") as full:
        assert "No space" in refused(
            "tir-opt print.mlir --transform-interpreter -o new", stdout=full
        )


def test_a_library_is_linked_without_proc():
    shim = folder.ROOT / "tests/tools/files/libfaults.so"
    before = snapshot()
    environment = os.environ | {"LD_PRELOAD": str(shim), "FAULT_NO_PROC": "1"}
    run("tir-compile m.mlir -O0 -o new.so", env=environment)
    assert snapshot() == before | {"new.so": before["m.so"]}


def test_a_closed_standard_output_leads_to_no_other_file():
    command = "tir-opt m.mlir --relax-extract-parameters=file=p"
    assert "Bad file descriptor" in refused(command, preexec_fn=lambda: os.close(1))


@pytest.mark.parametrize("command", ["tir-compile big.mlir -o m.so", "tir-opt big.mlir {} -o new"])
def test_exhausted_memory_is_an_ordinary_error(command):
    Path("big.mlir").write_text("""
        relax.func @main() -> tensor<[500000000], f32> {
          %w = relax.constant "w" tensor<[500000000], f32> = dense<1.0>
          relax.return %w : tensor<[500000000], f32>
        }""")
    command = command.format("--relax-extract-parameters=file=p") + " --mlir-disable-threading"
    assert "out of memory" in refused(command, **limited(resource.RLIMIT_DATA, 1 << 30))
