"""What --dump-dir stores, and what it removes."""

from pathlib import Path

import pytest

from tests.tools.files import folder
from tests.tools.files.folder import assert_compiles, run

LONG = "tir-compile m.mlir -o m.so --dump-dir="
SHORT = "tir-compile m.mlir -O0 -o m.so --dump-dir="


@pytest.fixture(autouse=True)
def model(own_folder):
    folder.save_model()


def names_in(path):
    return {file.name for file in Path(path).iterdir()}


def test_each_weight_is_stored_once():
    for _ in range(2):
        run(LONG + "100%")
        stored = b"".join(file.read_bytes() for file in Path("100%").glob("*.weights"))
        assert [stored.count(x.tobytes()) for x in (folder.V, folder.W, -folder.W)] == [1, 1, 1]
    assert_compiles(max(Path("100%").glob("*.mlir")))


def test_stale_dumps_go():
    run(SHORT + "fresh")
    run(LONG + "stages")
    stale = names_in("stages") - names_in("fresh")
    assert {Path(name).suffix for name in stale} == {".mlir", ".weights", ".ll", ".s"}
    run(SHORT + "stages")
    assert names_in("stages") == names_in("fresh")
    assert_compiles(max(Path("stages").glob("*.mlir")))


def test_the_users_files_stay():
    run(LONG + "stages")
    edited, listing = max(Path("stages").glob("*.mlir")), max(Path("stages").glob("*.s"))
    edited.write_text(edited.read_text() + "// Look at this.\n")
    listing.with_suffix(".txt").write_text("Notes on the code.")
    run("tir-opt m.mlir -o stages/05-mine.mlir")
    kept = [edited, listing.with_suffix(".txt"), *Path("stages").glob("05-mine.*")]
    contents = [file.read_bytes() for file in kept]
    for command in [SHORT, SHORT]:
        run(command + "stages")
        assert [file.read_bytes() for file in kept] == contents
    assert not listing.exists()


def test_a_file_named_like_a_listing_stays():
    run(LONG + "stages")
    notes = max(Path("stages").glob("*.s")).with_suffix(".txt")
    notes.write_text("Notes on the code.")
    run(LONG + "stages")
    run(SHORT + "stages")
    assert notes.exists()


def test_an_input_stays_until_a_later_run():
    run(LONG + "stages")
    last = max(Path("stages").glob("*.mlir"))
    run(f"tir-compile {last} -o m.so --dump-dir=stages")
    assert_compiles(last)
    run(SHORT + "stages")
    assert not last.exists()


def test_the_list_names_no_file_of_another_folder():
    run(SHORT + "stages")
    run(SHORT + "other")
    index = Path("stages/.tir-dumps")
    index.write_text(index.read_text().replace(" 00-input", " ../other/00-input"))
    run(SHORT + "stages")
    assert Path("other/00-input.mlir").exists()


def test_a_dump_replaces_no_input_and_no_file_of_the_users():
    run(SHORT + ".")
    listing, edited = max(Path().glob("*-code.s")), min(Path().glob("03-*.mlir"))
    listing.write_text("Mine.")
    edited.write_text(edited.read_text() + "// Look at this.\n")
    kept = [listing, edited, Path("00-input.mlir")]
    contents = [file.read_bytes() for file in kept]
    run("tir-compile 00-input.mlir -O0 -o new.so --dump-dir=.")
    assert [file.read_bytes() for file in kept] == contents
    assert all(file.with_stem(file.stem + "-new").exists() for file in kept)


def test_a_copy_keeps_its_weights_until_it_goes():
    run(SHORT + "fresh")
    run(LONG + "stages")
    copy = Path("stages/keep.mlir")
    copy.write_bytes(max(Path("stages").glob("*.mlir")).read_bytes())
    run(SHORT + "stages")
    assert_compiles(copy)
    copy.unlink()
    run(SHORT + "stages")
    assert names_in("stages") == names_in("fresh")
