import gzip
from pathlib import Path

import pytest

import cadscout
from tests.models import chair, gltf, sides, stl, table
from tests.server import zipped


def test_files_folders_and_archives_give_a_line_each_and_a_bad_one_costs_only_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    Path("folder/Model.stl.gz").write_bytes(gzip.compress(stl(table())))
    Path("folder/notes.txt").write_text("not a model")
    inner = zipped({"model.stl": stl(chair())}).body
    Path("all.zip").write_bytes(zipped({"a/model.stl": stl(table()), "b.zip": inner, "c.stl": b"solid"}).body)
    Path("misnamed.dwg").write_bytes(stl(table()))
    lines = cadscout.inspect(["gone.step", "all.zip", "folder", "misnamed.dwg"], "out", jobs=2)
    assert [(Path(line.file).as_posix(), line.triangles, bool(line.error)) for line in lines] == [
        ("gone.step", None, True),
        ("all.zip/a/model.stl", 60, False),
        ("all.zip/b.zip/model.stl", 72, False),
        ("all.zip/c.stl", None, True),
        ("folder/Model.stl.gz", 60, False),
        ("misnamed.dwg", 60, False),
    ]
    assert sorted(Path("out").iterdir()) == sorted(Path(line.preview) for line in lines if line.preview)


def test_a_model_gets_the_buffer_beside_it_and_nothing_else_that_it_refers_to(tmp_path, serve):
    server, folder = serve(), tmp_path / "models"
    folder.mkdir()
    references = [
        "own%20part.bin",
        "../other.bin",
        (tmp_path / "other.bin").as_posix(),
        f"{server.url}/other.bin",
    ]
    for number, reference in enumerate(references):
        text, buffer = gltf(table(), reference)
        (folder / f"{number}.gltf").write_bytes(text)
    (folder / "own part.bin").write_bytes(buffer)
    (tmp_path / "other.bin").write_bytes(buffer)
    own, *others = cadscout.inspect(folder)
    assert sides(own.size_mm) == pytest.approx([1600, 800, 740])
    assert {line.error for line in others} == {
        "its geometry is in another file, other.bin, which did not come with it"
    }
    assert server.hits == []


def test_the_command_fails_only_if_it_could_read_nothing(cli, tmp_path):
    (tmp_path / "table.stl").write_bytes(stl(table()))
    run = cli("inspect", "gone.stl", "table.stl")
    assert (run.code, run.rows[1]["size_mm"]) == (0, {"width": 1600, "depth": 800, "height": 740})
    run = cli("inspect", "gone.stl")
    assert (run.code, "cannot read gone.stl: it cannot be opened" in run.err) == (1, True)
