import pytest

from cadscout.errors import InputError
from cadscout.formats.tables import read_rows

WESTERN = [
    "Müller",
    "Größe 2",
    "Fåtölj Åsa",
    "Fauteuil en chêne",
    "Étagère à livres",
    "Søren Møbler",
    "Diseño",
    "Coleção",
    "ÖKO-Stuhl",
    "Alva® – 45 °C, 2 m², 99 €",
    "„Alva“",
    "L’atelier’s",
    "Ø 45 × 80",
    "Crème",
    "Lumière",
    "Façade",
    "Café",
]
OTHERS = {
    "cp1251": "Кресло Альва|Alva и Borg|Стул",
    "koi8_r": "Кресло",
    "cp932": "アルヴァ 椅子|Alva 机",
    "gbk": "椅子|Alva 桌",
    "euc_kr": "의자",
    "big5": "椅子",
    "cp1250": "Křeslo|Łódź|Kočka|Židle|Krzesło|Dębowy|Stůl|Stěna|Fotelő|Masă|Koń|Sześć|Skříň|Čalouněná",
    "cp1253": "Καρέκλα",
    "cp1254": "Işık|Sandalye Ağaç",
    "cp1257": "Krēsls|Kėdė",
    "mac_roman": "Alva Fåtölj|Müller|Café|Größe|Diseño|María|Søren|Crème|Façade|Äpfel|Alva’s|Alva – 2",
    "cp850": "Müller|Café|Größe|Fåtölj",
}


def read(tmp_path, name, encoding):
    (tmp_path / "t").write_bytes(f"id;name\r\n1;{name}\r\n".encode(encoding))
    return read_rows(tmp_path / "t", ["id", "name"])[0]["name"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_western_text_is_read(tmp_path, encoding):
    assert [read(tmp_path, name, encoding) for name in WESTERN] == WESTERN


@pytest.mark.parametrize("encoding", OTHERS)
def test_another_legacy_encoding_is_refused(tmp_path, encoding):
    for name in OTHERS[encoding].split("|"):
        with pytest.raises(InputError, match="line 2: the file is not in UTF-8, so 'name' may not be"):
            pytest.fail(f"{name} was read as {read(tmp_path, name, encoding)}")
