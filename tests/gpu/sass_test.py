"""The parser of SASS finds the main loop, and counts what a warp issues in it."""

import pytest

from benchmarks.gpu import sass

HMMA = "HMMA.16816.F32.BF16 R4, R8, R12, R4"
HGMMA = "HGMMA.64x128x16.F32.BF16 R24, gdesc[UR12].tnspB, R24, gsb0"
FFMA = "FFMA R0, R1.reuse, R2, R0"


def parse(*lines):
    return sass.parse(
        "\n".join(
            line if line.startswith((".", "//")) else f"        /*{16 * i:04x}*/   {line} ;"
            for i, line in enumerate(lines)
        )
    )


def loop(label, *body):
    return [f".L_x_{label}:", *body, f"@!P0 BRA `(.L_x_{label})"]


def test_the_main_loop_is_the_inner_one_that_multiplies():
    place = '//## File ".nv_debug_ptx_txt", line 42'
    steps = loop(2, "BAR.SYNC 0x0", "@P1 BRA `(.L_x_3)", place, FFMA, ".L_x_3:", HMMA, HMMA)
    listing = parse(*loop(0, "STS [R0], RZ"), *loop(1, "CS2R R4, SRZ", *steps), HMMA, "EXIT")
    main = sass.find_main_loop(listing, 4096)
    assert [x.name for x in main.body] == ["BAR", "BRA", "FFMA", "HMMA", "HMMA", "BRA"]
    assert (len(main.products), main.multiply_adds, main.loader) == (2, 2 * 16 * 8 * 16, [])
    assert main.body[2].ptx_line == 42


def test_an_inner_loop_counts_as_often_as_it_runs():
    listing = parse(*loop(0, "BAR.SYNC 0x0", *loop(1, "LDS R1, [R3]", FFMA, FFMA)), "EXIT")
    main = sass.find_main_loop(listing, 8 * 32)
    assert (len(main.body), len(main.products)) == (2 + 4 * 4, 8)


def test_a_loading_warp_and_a_path_after_the_exit():
    wait = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0"
    loader = loop(0, *loop(1, wait), "UTMALDG.2D [UR8], [UR4]")
    steps = loop(2, wait, "@!P0 BRA `(.L_x_4)", ".L_x_3:", HGMMA)
    rare = [*loop(4, wait), "BRA `(.L_x_3)"]
    main = sass.find_main_loop(parse(*loader, "EXIT", *steps, "EXIT", *rare), 32768)
    assert (len(main.body), len(main.loader), main.multiply_adds) == (4, 4, 16 * 128 * 16)


def test_no_main_loop():
    with pytest.raises(ValueError, match="no loop"):
        sass.find_main_loop(parse(HMMA, "EXIT"), 2048)


def test_resident_groups():
    assert sass.count_resident_groups("sm_80", 256, 128, 0) == 2
    assert sass.count_resident_groups("sm_80", 256, 129, 0) == 1
    assert sass.count_resident_groups("sm_80", 256, 16, 0) == 8
    assert sass.count_resident_groups("sm_80", 256, 96, 96 << 10) == 1
    assert sass.count_resident_groups("sm_90a", 256, 96, 96 << 10) == 2
