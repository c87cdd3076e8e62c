import base64
import io
import json
import struct
import zlib
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from cadscout.pipelines.geometry.raster import normals
from cadscout.pipelines.geometry.readers import revit
from cadscout.pipelines.geometry.readers.obj import read as read_obj
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.sizes import size_of
from tests.models import Z_TO_Y, box, dxf, gltf, obj, png, rectangle, sides, stl, table, text_stl

TABLE = [1600, 800, 740]
POINTS = table().reshape(-1, 3)


def chunk(kind, *parts):
    return struct.pack("<HI", kind, 6 + sum(map(len, parts))) + b"".join(parts)


def three_ds(_):
    faces = np.column_stack([np.arange(len(POINTS)).reshape(-1, 3), np.zeros(len(POINTS) // 3)])
    vertices = chunk(0x4110, struct.pack("<H", len(POINTS)), (POINTS / 1000).astype("<f4").tobytes())
    mesh = chunk(
        0x4100, vertices, chunk(0x4120, struct.pack("<H", len(faces)), faces.astype("<u2").tobytes())
    )
    return chunk(0x4D4D, chunk(2, struct.pack("<I", 3)), chunk(0x3D3D, chunk(0x4000, b"table\0", mesh)))


def collada(_):
    numbers, corners = " ".join(map(str, POINTS.ravel() / 25.4)), " ".join(map(str, range(len(POINTS))))
    source = '<input semantic="VERTEX" source="#v" offset="0"/>'
    return f"""<?xml version="1.0"?>
    <COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
    <asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="{POINTS.size}">{numbers}</float_array><technique_common>
    <accessor source="#a" count="{len(POINTS)}" stride="3"><param name="X" type="float"/>
    <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <lines count="1">{source}<p>0 1</p></lines>
    <triangles count="{len(POINTS) // 3}">{source}<p>{corners}</p></triangles></mesh></geometry>
    </library_geometries><library_visual_scenes><visual_scene id="s">
    <node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode()


def fbx(_):
    numbers = ",".join(map(str, (POINTS @ Z_TO_Y / 10).ravel()))
    corners = ",".join(str(~n if n % 3 == 2 else n) for n in range(len(POINTS)))
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\nProperties70: {{\nP: "UnitScaleFactor", "double", "Number", "",1\n}}\n}}
Objects: {{
Geometry: 1, "Geometry::", "Mesh" {{
Vertices: *{POINTS.size} {{\na: {numbers}\n}}\nPolygonVertexIndex: *{len(POINTS)} {{\na: {corners}\n}}\n}}
Geometry: 3, "Geometry::", "Line" {{
Points: *6 {{\na: 0,0,0,900,900,900\n}}\nPointsIndex: *2 {{\na: 0,-2\n}}\n}}
Model: 2, "Model::table", "Mesh" {{\nVersion: 232\n}}
Model: 4, "Model::guide", "Line" {{\nVersion: 232\n}}\n}}
Connections: {{\nC: "OO",2,0\nC: "OO",1,2\nC: "OO",4,0\nC: "OO",3,4\n}}\n""".encode()


def embedded_gltf(_):
    buffer = base64.b64encode(gltf(table(), "")[1]).decode()
    return gltf(table(), f"data:application/octet-stream;base64,{buffer}")[0]


def quantized_gltf(_):
    points = np.rint((table() @ Z_TO_Y).reshape(-1, 3) / 2000 * 32767).astype("<i2").tobytes()
    model = json.loads(
        gltf(table(), f"data:application/gltf-buffer;base64,{base64.b64encode(points).decode()}")[0]
    )
    model["accessors"][0] |= {"componentType": 5122, "normalized": True}
    model["bufferViews"][0]["byteLength"] = len(points)
    model["nodes"][0]["scale"] = [2, 2, 2]
    return json.dumps(model).encode()


def untidy_obj(_):
    """Each face follows its points and counts back to them."""
    points = (" v\t{}\t{}\t{} # a point\r".format(*point).replace(".", ",") for point in POINTS)
    faces = ("".join(islice(points, 3)) + "f -3/1 -2/1 \\\n -1/1\r" for _ in range(len(POINTS) // 3))
    return "".join(faces).encode("utf-16")


def dxf_faces(_):
    def draw(space):
        block = space.doc.blocks.new("table", base_point=(5, 5, 5))
        for triangle in table() / 2:
            block.add_3dface(triangle.tolist())
        space.add_blockref("table", (9000, 0, 0), {"xscale": 2, "yscale": 2, "zscale": 2, "rotation": 180})
        space.doc.layers.add("old").off()
        space.add_3dface(box(9, 9, 9000)[0].tolist(), {"layer": "old"})

    return dxf(draw)


def rhino(path):
    import rhino3dm

    model, mesh = rhino3dm.File3dm(), rhino3dm.Mesh()
    model.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Centimeters
    for point in POINTS / 10:
        mesh.Vertices.Add(*point)
    for first in range(0, len(POINTS), 3):
        mesh.Faces.AddFace(first, first + 1, first + 2)
    model.Objects.AddMesh(mesh)
    model.Write(str(path), 7)
    return path.read_bytes()


def sketchup(path):
    import openskp

    builder = openskp.create()
    for triangle in table() / 25.4:
        builder.add_face(list(map(tuple, triangle.tolist())))
    builder.save(str(path))
    return path.read_bytes()


def solidworks(_):
    lengths, points = np.full(len(POINTS) // 3, 3, "<u4"), (POINTS @ Z_TO_Y / 1000).astype("<f4")
    lists = struct.pack("<4I", 4, 8, 2, len(lengths)) + lengths.tobytes()
    lists += struct.pack("<4I", 12, 100, 2, len(points)) + points.tobytes()
    packed, name = (
        zlib.compress(lists, wbits=-15),
        bytes(b % 16 * 16 + b // 16 for b in b"Contents/DisplayLists"),
    )
    head = struct.pack("<5I", 0, zlib.crc32(lists), len(packed), len(lists), len(name))
    return b"part\x14\0\x06\0\x08\0" + head + name + packed


MODELS = {
    "binary stl": lambda _: stl(table()),
    "text stl": lambda _: text_stl(table()).replace(b"\n", b"\r\n"),
    "uncounted stl": lambda _: bytes(84) + stl(table())[84:],
    "y-up stl": lambda _: stl(table() @ Z_TO_Y),
    "obj": lambda _: (
        obj(table() / 25.4, "# Größe\n# File units = inches\nmtllib gone.mtl\n").decode().encode("cp1252")
    ),
    "untidy obj": untidy_obj,
    "gltf": embedded_gltf,
    "quantized gltf": quantized_gltf,
    "3ds": three_ds,
    "dae": collada,
    "fbx": fbx,
    "dxf": dxf_faces,
    "3dm": rhino,
    "skp": sketchup,
    "sldprt": solidworks,
}


@pytest.mark.parametrize("name", MODELS)
def test_a_table_stands_upright_at_its_true_size(name, read, tmp_path):
    format = name.split()[-1]
    findings = read(format, MODELS[name](tmp_path / f"made.{format}")).findings
    assert (findings.error, findings.kind, findings.triangles) == (None, "3d", 60)
    assert sides(size_of(findings).size_mm) == pytest.approx(TABLE, abs=0.2)


def test_a_concave_polygon_is_not_filled_out():
    corners = b"v 9 3 0\nv 3 3 0\nv 3 9 0\nv 0 9 0\nv 0 0 0\nv 9 0 0\n"
    triangles = read_obj(Order("obj", corners + b"f 1 2 3 4 5 6"), None).triangles
    assert np.linalg.norm(normals(triangles), axis=1).sum() / 2 == 9 * 3 + 6 * 3


def polyface(space):
    space.add_polyface().append_faces(box(600, 400, 900).tolist())


def polygon_mesh(space):
    mesh = space.add_polymesh((2, 4))
    mesh.close(n_close=True)
    for row, column in np.ndindex(2, 4):
        mesh.set_mesh_vertex((row, column), (*rectangle(600, 400)[column], 900 * row))


def subdivision_mesh(space):
    with space.add_mesh().edit_data() as mesh:
        for face in box(600, 400, 900).tolist():
            mesh.add_face(face)


def mirrored_wall(space):
    space.add_lwpolyline(rectangle(600, 400), dxfattribs={"thickness": 900, "extrusion": (0, 0, -1)})
    space.add_line((0, 0), (-600, 400))


@pytest.mark.parametrize("draw", [polyface, polygon_mesh, subdivision_mesh, mirrored_wall])
def test_each_kind_of_surface_makes_a_padded_drawing_3d(draw, read):
    findings = read("dxf", dxf(draw).replace(b"\n", b"  \r\n")).findings
    assert (findings.kind, findings.measurement.extents) == ("3d", (600, 400, 900))
    assert findings.triangles >= 8


def ifc_box(number, kind, width, depth, height):
    return f"""#{number}0=IFCRECTANGLEPROFILEDEF(.AREA.,$,#7,{width}.,{depth}.);
#{number}1=IFCEXTRUDEDAREASOLID(#{number}0,#2,#8,{height}.);
#{number}2=IFCSHAPEREPRESENTATION(#3,'Body','SweptSolid',(#{number}1));
#{number}3=IFCPRODUCTDEFINITIONSHAPE($,$,(#{number}2));
#{number}4={kind}('{number:022}',$,$,$,$,#11,#{number}3,$,$);"""


def ifc(content, schema="IFC4"):
    pytest.importorskip("ifcopenshell")
    return f"""ISO-10303-21;HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('{schema}'));ENDSEC;DATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));#2=IFCAXIS2PLACEMENT3D(#1,$,$);
#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,$);
#4=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);#5=IFCUNITASSIGNMENT((#4));
#6=IFCCARTESIANPOINT((0.,0.));#7=IFCAXIS2PLACEMENT2D(#6,$);#8=IFCDIRECTION((0.,0.,1.));
#9=IFCPROJECT('{1:022}',$,'',$,$,$,$,(#3),#5);#11=IFCLOCALPLACEMENT($,#2);
{content}ENDSEC;END-ISO-10303-21;""".encode()


@pytest.mark.parametrize("schema", ["IFC4", "IFC2X4_RC4"])
def test_an_ifc_product_is_measured_without_its_host_wall(schema, read):
    content = ifc_box(2, "IFCWALL", 9000, 300, 3000) + ifc_box(3, "IFCFURNITURE", 600, 400, 900)
    findings = read("ifc", ifc(content, schema)).findings
    assert (findings.kind, sides(size_of(findings).size_mm)) == ("bim", [600, 400, 900])


def test_an_ifc_library_needs_no_placed_copy_of_its_type(read):
    content = """#20=IFCBLOCK(#2,600.,400.,900.);#21=IFCSHAPEREPRESENTATION(#3,'Body','CSG',(#20));
#22=IFCREPRESENTATIONMAP(#2,#21);"""
    assert sides(size_of(read("ifc", ifc(content)).findings).size_mm) == [600, 400, 900]


def test_an_ifc_file_that_lacks_its_last_parts_gets_no_size(read):
    content = ifc(ifc_box(2, "IFCFURNITURE", 600, 400, 900) + ifc_box(3, "IFCFURNITURE", 90, 90, 2000))
    assert "cut short" in read("ifc", content[: content.index(b"#30=")]).findings.error


def step():
    """A ball, which is a single face."""
    return b"""ISO-10303-21;HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;DATA;
#1=APPLICATION_CONTEXT('');#2=PRODUCT_CONTEXT('',#1,'mechanical');#3=PRODUCT('ball','ball','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);#5=PRODUCT_DEFINITION_CONTEXT('',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.CENTI.,.METRE.));#9=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#10=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#8,#9))REPRESENTATION_CONTEXT('',''));
#11=CARTESIAN_POINT('',(0.,0.,0.));#12=AXIS2_PLACEMENT_3D('',#11,$,$);#13=SPHERICAL_SURFACE('',#12,5.);
#14=CARTESIAN_POINT('',(0.,0.,-5.));#15=VERTEX_POINT('',#14);#16=VERTEX_LOOP('',#15);#17=FACE_BOUND('',#16,.T.);
#18=ADVANCED_FACE('',(#17),#13,.T.);#19=CLOSED_SHELL('',(#18));#20=MANIFOLD_SOLID_BREP('',#19);
#21=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#12,#20),#10);#22=SHAPE_DEFINITION_REPRESENTATION(#7,#21);
ENDSEC;END-ISO-10303-21;"""


def test_a_step_file_is_measured_in_its_own_unit(read):
    pytest.importorskip("cascadio")
    assert sides(size_of(read("step", step()).findings).size_mm) == pytest.approx([100] * 3, rel=0.02)


def test_a_step_assembly_does_not_get_the_part_that_it_names(read, tmp_path):
    pytest.importorskip("cascadio")
    (part := tmp_path / "part.stp").write_bytes(step())
    reference = f"""#21=SHAPE_REPRESENTATION('',(#12),#10);#30=DOCUMENT_TYPE('');
#31=DOCUMENT_FILE('{part.as_posix()}','','',#30,'',$);#32=APPLIED_DOCUMENT_REFERENCE(#31,'',(#6));
#33=DOCUMENT_REPRESENTATION_TYPE('digital',#31);
#34=IDENTIFICATION_ROLE('external document id and location',$);
#35=EXTERNAL_SOURCE(IDENTIFIER(''));
#36=APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT('{part.as_posix()}',#34,#35,(#31));"""
    assembly = step().replace(
        b"#21=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#12,#20),#10);", reference.encode()
    )
    assert read("step", assembly).findings.error == "its parts are in other files"


def test_a_dwg_places_its_blocks_and_bends_its_polylines(read, tmp_path):
    import ezdwg

    drawing = ezdwg.new()
    block = drawing.blocks.new("Top", base_point=(0, 0, 0))
    block.add_lwpolyline(rectangle(1000, 600)[:4], closed=True, bulges=[0, 1, 0, 0])
    drawing.modelspace().add_blockref("Top", insert=(5000, 0), rotation=90)
    drawing.save(str(tmp_path / "top.dwg"))
    findings = read("dwg", (tmp_path / "top.dwg").read_bytes()).findings
    assert (findings.kind, findings.measurement.extents) == ("2d", pytest.approx((600, 1300, 0)))


def test_solids_get_the_thumbnail_and_not_their_stray_lines(read):
    def draw(space):
        space.add_3dsolid().sab = b"ACIS BinaryFile"
        space.add_line((0, 0), (500, 500))

    thumbnail = (
        f"  0\nSECTION\n  2\nTHUMBNAILIMAGE\n 90\n{len(png())}\n310\n{png().hex()}\n  0\nENDSEC\n  0\nEOF\n"
    )
    result = read("dxf", dxf(draw).removesuffix(b"  0\nEOF\n") + thumbnail.encode(), "preview")
    assert (result.findings.kind, size_of(result.findings).size_mm) == ("3d", None)
    # White on a dark screen has become dark on white.
    shades = np.asarray(Image.open(io.BytesIO(result.preview)).convert("L"))
    assert shades[0, 0] == 255
    assert 0.05 < (shades < 60).mean() < 0.3


def test_a_blank_thumbnail_is_no_preview(read):
    assert read("gsm", b"WW(\0" + png(), "preview").preview
    blank = read("gsm", b"WW(\0" + png(ink=(33, 40, 48)), "preview")
    assert (blank.preview, blank.findings.error) == (
        None,
        "it has no geometry that can be read, and no picture",
    )


@pytest.mark.parametrize(
    ("parameters", "size"),
    [
        ({"Width": "1' - 4 1/2\"", "Depth": '10"', "Height": "2' - 0\""}, (419.1, 254, 609.6)),
        ({"Breite": "600", "Tiefe": "450,5", "Höhe": "720", "Sockelhöhe": "100"}, (600, 450.5, 720)),
        ({"Width": "600", "Height": "720"}, None),
    ],
)
def test_a_revit_type_may_state_its_size(parameters, size):
    from lxml import etree

    rows = (
        f'<{name} typeOfParameter="Length" units="mm">{text}</{name}>' for name, text in parameters.items()
    )
    assert revit.stated_size(etree.fromstring(f"<part>{''.join(rows)}</part>")) == pytest.approx(size)


def test_blocks_that_multiply_are_refused_before_they_are_built(read):
    def draw(space):
        space.doc.blocks.new("0").add_circle((0, 0), 1)
        for level in range(1, 3):
            space.doc.blocks.new(str(level)).add_blockref(str(level - 1), (0, 0)).grid((20, 20), (3, 3))
        space.add_blockref("2", (0, 0))

    assert "limit of 5,000,000" in read("dxf", dxf(draw)).findings.error


@pytest.mark.parametrize("name", ["binary stl", "text stl", "gltf", "dae", "3dm"])
def test_a_file_that_is_cut_short_gives_a_reason_and_no_size(name, read, tmp_path):
    format = name.split()[-1]
    content = MODELS[name](tmp_path / f"made.{format}")
    findings = read(format, content[: len(content) // 2]).findings
    assert findings.error
    assert findings.measurement is None
