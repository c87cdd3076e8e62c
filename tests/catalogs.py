"""Puts made-up products into a catalogue, as settling would."""

from dataclasses import replace

from cadscout.catalog.site_data import SiteData
from cadscout.database.records import StoredProduct
from cadscout.pipelines.items import Alternate, CadFile, Product


def cad_file(member, url="https://nord.example/all.zip", **fields):
    defaults = {"format": (member or url).rpartition(".")[2], "kind": "3d", "size": 2048, "version": "1"}
    defaults |= {"access": "open", "confidence": 0.97, "evidence": "name in the file name"}
    return CadFile(url=url, member=member, **defaults | fields)


def product(key, name, **fields):
    site = fields.setdefault("site", "nord.example")
    defaults = {"url": f"https://{site}/{key}", "language": "en", "confidence": 0.9}
    return Product(id=key, name=name, **defaults | fields)


def store(catalog, *products, changes=()):
    for name in dict.fromkeys(one.site for one in products):
        site = catalog.add_site(name)
        with catalog.database.writing() as connection:
            data = SiteData(connection, site.id)
            data.write_products([StoredProduct(one, []) for one in products if one.site == name])
            data.add_changes([change for change in changes if change.site == name])


def showroom():
    nord = {"brand": "Nord"}
    sued = {"site": "sued.example", "brand": "Süd Möbel", "language": "de-AT"}
    return [
        product(
            "alva",
            "Alva Armchair",
            sku="TW-4100",
            variant_skus=["TW-4100-OAK"],
            description="A comfortable seat in solid oak for hotel lobbies.",
            category="chair",
            designer="Ines Varga",
            attributes={"Finish": "soaped"},
            cad_files=[cad_file("chairs/Alva_plan.dwg", kind="2d"), cad_file("chairs/Alva_highpoly.step")],
            alternates=[
                Alternate("https://nord.example/fr/alva", "fr", "Fauteuil Alva", "Un siège en chêne.")
            ],
            **nord,
        ),
        product(
            "borg", "Borg Chair", sku="TW-4101", category="chair", cad_files=[cad_file("Borg.dwg")], **nord
        ),
        product(
            "ciro",
            "Ciro Table",
            sku="70261153",
            description="A steel table that goes with the Borg chair.",
            category="table",
            cad_files=[cad_file(None, "https://nord.example/files/Ciro%20BIM.rfa", kind="bim")],
            **nord,
        ),
        product("sovn", "SØVN Daybed™", description="Upholstered in wool, on a steel frame.", **nord),
        product(
            "dreh", "Größe Drehsessel", description="Ein Bürostuhl mit Rückenlehne.", category="chair", **sued
        ),
        product(
            "kyo", "木製アームチェア", site="kyo.example", language="ja", description="会議室用の椅子です。"
        ),
        product("thai", "เก้าอี้สำนักงาน", site="kyo.example", language="th"),
        product("stul", "Стул Ёлка", site="kyo.example", language="ru"),
    ]


def sample(number=1, site="maker.example", **fields):
    """A product with every field filled."""
    home = f"https://{site}"
    full = Product(
        id=f"{site.partition('.')[0]}-{number}",
        url=f"{home}/products/{number}",
        site=site,
        language="en",
        alternates=[Alternate(f"{home}/de/{number}", "de", f"Sessel {number}", None)],
        name=f"Armchair {number}",
        model="Aero",
        brand="Testwerk",
        designer="Ann Lee",
        sku=f"TW-{number}",
        variant_skus=[f"TW-{number}-B"],
        description="A frame of solid oak.\nEasy to clean.",
        category="chair",
        images=[f"{home}/{number}.jpg"],
        attributes={"Width (max.)": "70 cm", f"Label {number}": "yes"},
        cad_portals=[f"https://portal.example/{number}"],
        cad_files=[
            CadFile(f"{home}/all.zip", "2D/chair.dwg", "dwg", "2d", 10, "0a1b2c3d", "open", 0.9, "Its name."),
            CadFile(f"{home}/A%20B.stp", None, "step", "3d", 2**33, None, "login", 1.0, "On its page."),
        ],
        first_seen="2027-01-31T22:00:00Z",
        last_changed="2027-02-01T22:00:00Z",
        confidence=0.9,
    )
    return replace(full, **fields)


def forget(catalog, *products):
    for one in products:
        site = catalog.site(one.site)
        with catalog.database.writing() as connection:
            SiteData(connection, site.id).forget_products([one.id])
