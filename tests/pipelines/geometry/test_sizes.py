import numpy as np
import pytest

from cadscout.pipelines.geometry.records import Findings, Measurement
from cadscout.pipelines.geometry.sizes import misfit, size_of, sizes_of
from cadscout.pipelines.items import Size
from tests.models import box, dxf, rectangle, sides, stl, table


def measured(format, extents, declared=None, **more):
    return Findings(format, measurement=Measurement(extents, declared, **more))


@pytest.mark.parametrize(
    ("findings", "size"),
    [
        (measured("step", (12, 8, 2), "mm"), [12, 8, 2]),
        (measured("stl", (42, 42, 23)), [42, 42, 23]),
        (measured("stl", (0.45, 0.5, 0.85)), [450, 500, 850]),
        (measured("3ds", (450, 500, 850)), [450, 500, 850]),
        (measured("obj", (45, 50, 85)), [450, 500, 850]),
        (measured("obj", (24, 24, 18)), None),
        (measured("obj", (450 / 25.4, 500 / 25.4, 850 / 25.4)), [450, 500, 850]),
        (measured("stl", (10, 15, 35)), [10, 15, 35]),
        (measured("glb", (450, 500, 850), "m"), [450, 500, 850]),
        (measured("glb", (45, 50, 85), "m"), None),
        (measured("dwg", (1600, 800, 0), "in"), [1600, 800, None]),
        (measured("dwg", (60, 30, 0), "in"), None),
        (measured("dwg", (60, 30, 0), "in", is_imperial=True), [1524, 762, None]),
        (measured("stl", (4e7, 1, 1)), None),
    ],
)
def test_alone_a_file_gets_a_size_only_if_one_unit_stands_out(findings, size):
    sizing = size_of(findings)
    assert sides(sizing.size_mm) == size
    assert sizing.basis


def test_the_page_settles_a_unit_and_overrules_a_wrong_one():
    page = [Size(610, 610, 457)]
    assert size_of(measured("obj", (24, 24, 18)), page).basis == "read as inches, by the page's size"
    assert sides(size_of(measured("glb", (610, 610, 457), "m"), page).size_mm) == [610, 610, 457]


def test_a_twin_in_an_exact_format_settles_a_unit():
    files = [
        measured("obj", (24, 18, 24)),
        measured("step", (24, 24, 18), "mm"),
        measured("obj", (24, 9, 24)),
    ]
    twin, _, other = sizes_of([("", one) for one in files])
    assert (sides(twin.size_mm), twin.basis) == ([24, 18, 24], "read as millimetres, by its twin in STEP")
    assert other.size_mm is None


def test_the_type_of_product_tells_what_is_plausible():
    bed, chair = measured("dwg", (200, 140, 0), "mm"), measured("glb", (0.2, 0.2, 0.3), "m")
    assert sides(sizes_of([("a.dwg", bed)], product_type="double-bed")[0].size_mm) == [2000, 1400, None]
    assert sizes_of([("office_chair.glb", chair)])[0].size_mm is None
    assert sides(sizes_of([("vase.glb", chair)])[0].size_mm) == [200, 200, 300]


def test_sizes_are_compared_in_any_order_and_with_sides_missing():
    assert misfit(Size(800, 1600, 740), Size(1600, 800, 740)) == 0
    assert misfit(Size(1600, 800, 740), Size(height=740)) == 0
    assert misfit(Size(1600, 800, 740), Size(2000, 800, 740)) == pytest.approx(0.2)
    assert misfit(Size(1200, 600, 12), Size(1200, 600, 9)) < 0.02


def plan(space):
    space.add_lwpolyline(rectangle(1600, 800))
    space.add_circle((800, 400), 60)


def with_notes(space):
    plan(space)
    space.add_linear_dim((0, -300), (0, 0), (1600, 0)).render()
    space.add_line((800, -200), (800, 1000), {"linetype": "CENTER"})
    space.add_line((0, 0), (0, 9000), {"layer": "A-ANNO-TEXT"})
    space.add_line((9e5, 9e5), (9e5, 9e5))


def two_views(space):
    plan(space)
    space.add_lwpolyline(rectangle(1600, 740, (0, 1000)))
    space.add_line((800, -200), (800, 2000), {"linetype": "CENTER"})


def framed(space):
    two_views(space)
    space.add_lwpolyline(rectangle(2100, 2970, (-250, -600)))


def exploded_dimensions(space):
    plan(space)
    space.add_lwpolyline([(0, 0), (0, -300), (1600, -300), (1600, 0)])
    space.add_text("1600")
    space.add_text("Ø120")


@pytest.mark.parametrize("draw", [plan, with_notes])
def test_a_single_view_is_measured_without_its_notes(draw, read):
    findings = read("dxf", dxf(draw)).findings
    assert (findings.kind, sides(size_of(findings).size_mm)) == ("2d", [1600, 800, None])


@pytest.mark.parametrize(
    ("draw", "reason"),
    [(two_views, "several views"), (framed, "frame"), (exploded_dimensions, "dimension lines")],
)
def test_a_sheet_gets_no_size(draw, reason, read):
    sizing = size_of(read("dxf", dxf(draw)).findings)
    assert sizing.size_mm is None
    assert reason in sizing.basis


def test_the_floor_of_a_scene_is_not_measured(read):
    floor = np.array([[(-3000, -3000, 0), (3000, -3000, 0), (0, 3000, 0)]])
    plate = box(3000, 3000, 2)
    sizes = (size_of(read("stl", stl(np.concatenate([table(), one]))).findings) for one in (floor, plate))
    assert [sides(one.size_mm) for one in sizes] == [[1600, 800, 740], [3000, 3000, 740]]


def test_several_objects_get_no_size_and_the_preview_of_one(read):
    two = read(
        "stl", stl(np.concatenate([table(), table(600, 600, 400) + np.array([5000, 0, 0])])), "preview"
    )
    assert size_of(two.findings).basis == "it holds several objects side by side"
    assert two.preview == read("stl", stl(table()), "preview").preview
