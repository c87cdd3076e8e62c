from pathlib import Path

import pytest

from cadscout.cli.printing import inert
from cadscout.errors import CadscoutError, InputError
from cadscout.formats.output import csv_line, replacing


def write(path, fault=None):
    with replacing(path) as file:
        file.write(b"new")
        if fault:
            raise fault


def test_a_file_is_replaced_only_by_a_whole_one(tmp_path):
    path = tmp_path / "items"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyError):
        write(path, KeyError())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    write(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_unwritable_place_is_named(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        write(tmp_path / "missing" / "items")
    with pytest.raises(InputError, match="Is a directory"):
        write(tmp_path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named():
    with pytest.raises(CadscoutError, match="No space left"):
        write(Path("/dev/full"))


def test_text_stays_text():
    assert csv_line(["=1+1", " @x", "-", -1, None, ["a"]]) == b'\'=1+1,\' @x,\'-,-1,,"[""a""]"\r\n'
    assert inert("a\x1b[2Jb\u202e") == "a [2Jb "
