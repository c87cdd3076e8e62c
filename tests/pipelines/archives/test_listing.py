import io
import struct
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress

import inflate64
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.pipelines.archives.code_pages import decode_name
from cadscout.pipelines.archives.limits import ArchiveError, UnreadableError
from cadscout.pipelines.archives.listing import list_members
from cadscout.pipelines.archives.saving import safe_path
from cadscout.pipelines.archives.sparse import MissingBytesError, SparseFile
from cadscout.pipelines.archives.zips import zip_entries
from cadscout.pipelines.cad.formats import format_by_signature
from tests.archives import DWG, STEP, packed, zip_bytes, zip_with_raw_name


def members(data, kind="zip"):
    return list_members(SparseFile.of(io.BytesIO(data)), kind)


def paths(data, kind="zip"):
    return [member.path for member in members(data, kind)]


def test_only_cad_files_are_members():
    names = ["a/b.DWG", "a\\c.stp", "read me.txt", "a/b.jpg", "__MACOSX/a/._b.DWG", "._c.stp", "d.prt.3"]
    assert paths(zip_bytes(dict.fromkeys(names, DWG))) == ["a/b.DWG", "a/c.stp", "d.prt.3"]


def test_compiled_objects_are_no_models():
    assert paths(zip_bytes({"main.obj": b"x", "main.c": b"x"})) == []


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Stühle/Größe.dwg", "cp437"),
        ("Übersicht.dwg", "cp437"),
        ("canapé.dwg", "cp437"),
        ("Tür Öffnung.dwg", "cp437"),
        ("Stühle.dwg", "utf-8"),
        ("図面/ソファ表.dwg", "cp932"),
        ("机.dwg", "cp932"),
        ("사무용 의자.dwg", "cp949"),
        ("椅子_圖面.dwg", "cp950"),
        ("办公椅.dwg", "gb2312"),
    ],
)
def test_names_without_a_flag(name, encoding):
    assert paths(zip_with_raw_name(name.encode(encoding))) == [name]


def test_nesting_stops_at_its_limit():
    data = zip_bytes({"a.dwg": DWG})
    for _ in range(3):
        data = zip_bytes({"n.zip": data}, zipfile.ZIP_DEFLATED)
    assert paths(data) == ["n.zip/n.zip/n.zip/a.dwg"]
    assert paths(zip_bytes({"n.zip": data})) == ["n.zip/n.zip/n.zip/n.zip"]


def test_deflate64_is_unpacked_and_checked():
    deflater, content = inflate64.Deflater(), zip_bytes({"a.dwg": DWG * 500})
    stream = deflater.deflate(content) + deflater.flush()
    data = bytearray(zip_bytes({"n.zip": stream}))
    directory = data.rindex(b"PK\x01\x02")
    struct.pack_into("<H4xIII", data, directory + 10, 9, zlib.crc32(content), len(stream), len(content))
    assert paths(bytes(data)) == ["n.zip/a.dwg"]
    data[directory + 16] ^= 1
    assert paths(bytes(data)) == ["n.zip"]


def test_zip64_with_many_members():
    assert len(paths(zip_bytes({f"{number}.dwg": b"x" for number in range(66_000)}))) == 66_000


def test_a_claim_of_too_many_members_is_refused():
    end64 = b"PK\x06\x06" + bytes(28) + struct.pack("<QQQ", 10**7, 10, 0)
    with pytest.raises(UnreadableError, match="500,000 members"):
        members(end64 + b"PK\x06\x07" + bytes(16) + b"PK\x05\x06" + bytes(18))


def test_an_inner_bomb_stays_packed():
    assert paths(zip_bytes({"n.zip": bytes(70 << 20)}, zipfile.ZIP_BZIP2)) == ["n.zip"]


@pytest.mark.parametrize(
    ("format", "filter", "kind"), [("7zip", None, "7z"), ("pax", "gzip", "tar"), ("ustar", None, "tar")]
)
def test_other_archives_give_what_a_zip_gives(format, filter, kind):
    content = {"a/b.dwg": DWG, "x.txt": b"x", "n.zip": zip_bytes({"c.stp": STEP})}
    assert members(packed(content, format, filter), kind) == members(zip_bytes(content))


@given(
    st.sampled_from(["zip", "7z", "tar"]),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=6),
)
def test_damage_is_an_archive_error(kind, changes):
    content = {"a.dwg": DWG, "n.zip": zip_bytes({"b.dwg": DWG})}
    data = bytearray(
        zip_bytes(content) if kind == "zip" else packed(content, "7zip" if kind == "7z" else "ustar")
    )
    for at, byte in changes:
        data[at % len(data)] = byte
    with suppress(ArchiveError):
        assert len(members(bytes(data), kind)) <= 2


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(1, 40))), st.integers(0, 99), st.integers(1, 40))
def test_a_sparse_file_reads_right_or_asks_for_enough(pieces, start, count):
    data, file = bytes(range(100)), SparseFile(100)
    for first, length in pieces:
        file.add(first, io.BytesIO(data[first : first + length]))
    try:
        file.require(start, start + count)
    except MissingBytesError as error:
        [(first, end)] = error.spans
        file.add(first, io.BytesIO(data[first:end]))
    assert file.at(start, count) == data[start : start + count]


@pytest.mark.parametrize(
    ("head", "format"),
    [
        (DWG, "dwg"),
        (STEP, "step"),
        (STEP.replace(b"AUTOMOTIVE_DESIGN", b"IFC4"), "ifc"),
        (b"999\r\nmade by x\r\n  0\r\nSECTION\r\n", "dxf"),
        (b"# box\nmtllib a.mtl\nv -1.0 0 0\n", "obj"),
        (b"solid a\n facet normal 0 0 1", "stl"),
        (b"glTF\x02\0\0\0", "glb"),
        (b"solid oak, oiled", None),
    ],
)
def test_signatures(head, format):
    assert format_by_signature(head) == format


@given(st.lists(st.sampled_from(["..", "/", "\\", "C:", ".", " ", "a", "\0", "CON", "é" * 200])).map("".join))
def test_a_safe_path_stays_in_its_folder(name):
    for part in safe_path(name).split("/"):
        assert 0 < len(part.encode()) < 255
        assert not part.startswith(".")
        assert not set(part) & set("\\:\0")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Größe 90° ½ é.dwg", "cp437"),
        ("Tisch ü.dwg", "cp437"),
        ("Søren Ø40.dwg", "cp850"),
        ("Brücke café.dwg", "cp1252"),
        ("Fenêtre à côté.dwg", "cp1252"),
        ("Стул офисный.dwg", "cp866"),
        ("стол.dwg", "cp866"),
        ("Кресло_3D.dwg", "cp866"),
        ("Стол 120.dwg", "cp1251"),
        ("шкаф.dwg", "cp1251"),
        ("Стілець.dwg", "cp1251"),
        ("krzesło.dwg", "cp852"),
        ("łóżko.dwg", "cp852"),
        ("stůl.dwg", "cp852"),
        ("Skříň.dwg", "cp852"),
        ("Skříň.dwg", "cp1250"),
    ],
)
def test_names_in_the_code_pages_of_europe(name, encoding):
    assert decode_name(name.encode(encoding)) == name


@pytest.mark.parametrize(
    ("names", "encoding"), [(["СТОЛ", "Диван", "Полка"], "cp1251"), (["štok", "čaša", "ležaj"], "cp852")]
)
def test_the_other_names_settle_a_doubtful_one(names, encoding):
    raw = [name.encode(encoding) for name in names]
    assert [decode_name(name, raw) for name in raw] == names


def test_an_archive_may_mix_code_pages():
    names = {"Stühle": "cp437", "Größe": "cp437", "図面": "cp932", "Кресло": "cp866"}
    raw = [name.encode(encoding) for name, encoding in names.items()]
    assert [decode_name(name, raw) for name in raw] == list(names)


def test_one_name_that_is_falsely_flagged_as_utf8():
    data = zip_bytes({"a.dwg": DWG, "Tür.dwg": DWG}).replace("ür".encode(), b"\x81re")
    assert paths(data) == ["Türe.dwg", "a.dwg"]


def test_a_header_may_spell_the_name_otherwise_than_the_directory():
    before, _, after = zip_bytes({"n/n.zip": zip_bytes({"a.dwg": DWG})}, zipfile.ZIP_DEFLATED).rpartition(
        b"n/n"
    )
    assert paths(before + b"n\\n" + after) == ["n/n.zip/a.dwg"]


def test_a_program_before_the_zip():
    assert paths(b"MZ" * 500 + zip_bytes({"n.zip": zip_bytes({"a.dwg": DWG})})) == ["n.zip/a.dwg"]


def test_the_last_part_of_a_split_zip_is_no_whole():
    data = bytearray(zip_bytes({"a.dwg": DWG}))
    struct.pack_into("<HH", data, len(data) - 18, 1, 1)
    with pytest.raises(ArchiveError, match="split zip"):
        members(bytes(data))


@given(
    st.dictionaries(st.text("aü図 /", min_size=1).map("d{}.dwg".format), st.binary(min_size=1)), st.booleans()
)
def test_the_directory_reads_as_zipfile_reads_it(content, zip64):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0 if zip64 else zipfile.ZIP64_LIMIT)
        data = zip_bytes(content, zipfile.ZIP_DEFLATED)
    read = {entry.path: b"".join(entry.chunks()) for entry in zip_entries(SparseFile.of(io.BytesIO(data)))}
    assert read == content


def test_names_in_a_7z_under_the_c_locale(tmp_path):
    (tmp_path / "p.csv").write_text("name\nAero\n")
    (tmp_path / "a.7z").write_bytes(packed({"Aero_Rücken.dwg": DWG}, "7zip"))
    command = [sys.executable, "-m", "cadscout", "link", "p.csv", "a.7z"]
    done = subprocess.run(command, env={"LC_ALL": "C"}, cwd=tmp_path, capture_output=True)
    assert "Aero_Rücken.dwg".encode() in done.stdout
