import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.errors import InputError
from cadscout.formats.output import csv_header, csv_line
from cadscout.formats.tables import read_rows

CLEAN = [{"id": "1", "name": "Stühle, hoch"}, {"id": "2", "name": "Tisch"}]


@pytest.mark.parametrize(
    "data",
    [
        'id,name\n1,"Stühle, hoch"\n2,Tisch\n'.encode(),
        "ID;Name\r\n1;Stühle, hoch\r\n;\r\n\r\n2;Tisch\r\n".encode("cp1252"),
        "Our range\t\n\nid\tname\n1\tStühle, hoch\n2\tTisch".encode("utf-16"),
        "sep=;\n Id ; NAME ;\n1; Stühle, hoch ;\nId;NAME;\n2;Tisch;\n".encode("utf-8-sig"),
        '{"id": "1", "name": "Stühle, hoch"}\r\n\r\n{"ID": "2", "Name": "Tisch"}'.encode(),
        '[\n {"id": "1",\n  "name": "Stühle, hoch"},\n {"id": "2", "name": "Tisch"}\n]'.encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, data):
    (tmp_path / "t").write_bytes(data)
    assert [row.values for row in read_rows(tmp_path / "t", ["id", "name"])] == CLEAN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"id,title\n1,a", "no header row with 'id', 'name'"),
        (b"id,name\n1,a\n2,b,c", "line 3: more cells"),
        (b'id,name\n1,"a\n2,b', "line 2: a quotation mark"),
        (b"id,name,Name\n1,a,b", "'name' is there twice"),
        (b'{"id": 1}\n\n{"id": }', "line 3: not valid JSON"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, data, cause):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_rows(tmp_path / "t", ["id", "name"])


@pytest.mark.parametrize("header", ["", "Text\n", "Text\xa0\n"])
def test_a_list_keeps_its_commas(tmp_path, header):
    (tmp_path / "t").write_text(f"{header}a, b\n\nc\n")
    assert [row["text"] for row in read_rows(tmp_path / "t", ["text"], plain=True)] == ["a, b", "c"]


@given(st.lists(st.text("ab,;\"'=@\n é", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_what_is_written_reads_back(tmp_path_factory, names):
    path, file = tmp_path_factory.mktemp("t") / "t.csv", io.BytesIO()
    file.writelines([csv_header(["id", "name"]), *map(csv_line, enumerate(names))])
    path.write_bytes(file.getvalue())
    assert [row["name"] for row in read_rows(path, ["id", "name"])] == names
