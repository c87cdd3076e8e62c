"""Made-up furniture and fittings of 24 classes, as triangles in mm that stand on z = 0."""

import random
from itertools import product

import numpy as np

CLASSES = {}
CIRCLE = [wave(np.linspace(0, 2 * np.pi, 17)).round(12) for wave in (np.cos, np.sin)]


def models(each, seed=0):
    """Pairs of a class and its model."""
    chance = random.Random(seed)
    for name, parts in CLASSES.items():
        for _ in range(each):
            triangles = np.concatenate(list(parts(chance.uniform, lambda *some: chance.choice(some))))
            yield name, triangles - (0, 0, triangles[:, :, 2].min())


def model(parts):
    """`parts` takes a function that gives a number between two, and one that picks one of its arguments."""
    CLASSES[parts.__name__] = parts
    return parts


def skin(rings):
    quads = np.stack([rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]], 2).reshape(-1, 4, 3)
    return np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def turned(profile, at=(0, 0, 0), depth=1, squareness=1):
    """A body from its radius at each height. A `squareness` near 0 makes its circles squares."""
    x, y = (np.sign(wave) * np.abs(wave) ** squareness for wave in CIRCLE)
    return skin(np.array([np.column_stack([r * x, r * depth * y, 0 * x + z]) for r, z in profile])) + at


def slab(width, depth, low, high, x=0, y=0, softness=0):
    """A box, or with some `softness` a cushion. A softness of 1 gives an egg."""
    at = np.array([x, y, 0])
    if not softness:
        square = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)]) * (width / 2, depth / 2)
        levels = ((0, low), (1, low), (1, high), (0, high))
        return skin(np.array([np.column_stack([square * on, [z] * 5]) for on, z in levels])) + at
    angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
    heights = (low + high + (high - low) * np.sign(angles) * np.abs(np.sin(angles)) ** softness) / 2
    radii = width / 2 * np.cos(angles).round(12) ** softness
    return turned(zip(radii, heights, strict=True), at, depth / width, softness)


def rod(start, end, radius, taper=1):
    way = np.subtract(end, start)
    axes = np.linalg.svd(way[None])[2][[1, 2, 0]]
    length = way @ axes[2]
    return turned([(0, 0), (radius, 0), (radius * taper, length), (0, length)]) @ axes + start


def leaning(part, slope, above):
    """What lies above a height leans backwards."""
    return part + (part[:, :, 2:] - above) * (0, slope, 0)


def base(between, one_of, width, depth, height, *styles):
    style, thickness = one_of(*styles), between(20, 70)
    x, y = width / 2 - thickness, depth / 2 - thickness
    corners = list(product((-x, x), (-y, y)))
    if style == "legs":
        splay, is_round = one_of(1, 1, between(0.6, 0.95)), one_of(True, False)
        for a, b in corners:
            leg = rod((a, b, 0), (a * splay, b * splay, height), thickness / 3, between(1, 1.6))
            yield leg if is_round else slab(thickness, thickness, 0, height, a, b)
        for a in one_of((), (), (-x, x)):
            yield rod((a, -y, height / 3), (a, y, height / 3), 10)
    elif style in ("sled", "cross"):
        lean = 1 if style == "sled" else -1
        yield from (rod((a, b, 0), (a, b * lean, height), 12) for a, b in corners)
        yield from (rod((a, -y, 0), (a, y, 0), 12) for a in (-x, x) if style == "sled")
    elif style == "panels":
        yield from (slab(thickness, depth, 0, height, a) for a in (-x, x))
    elif style == "plinth":
        yield slab(2 * x, 2 * y, 0, height)
    else:
        reach, stem = min(width, depth) * between(0.3, 0.55), between(20, 60)
        if style == "disc":
            yield turned([(0, 0), (reach, 0), (stem, between(15, height / 3)), (stem, height)])
        else:
            yield rod((0, 0, 60), (0, 0, height), stem)
            for angle in np.linspace(0, 2 * np.pi, one_of(3, 4, 5, 5), endpoint=False):
                yield rod((reach * np.sin(angle), reach * np.cos(angle), 20), (0, 0, 110), 18)


def top(between, one_of, width, depth, height, *shapes):
    thickness = between(15, 60)
    profile = [(0, height - thickness), (width / 2, height - thickness), (width / 2, height), (0, height)]
    return {
        "square": slab(width, depth, height - thickness, height),
        "round": turned(profile, depth=depth / width),
        "soft": slab(width, depth, height - 2 * thickness, height, softness=between(0.2, 0.8)),
    }[one_of(*shapes)]


def back(between, one_of, width, y, low, high, *styles):
    style, slope, start = one_of(*styles), between(0, 0.25), low + (high - low) * between(0, 0.6)
    posts = [slab(30, 30, low, high, x, y) for x in (15 - width / 2, width / 2 - 15)]
    parts = {
        "slats": [*posts, *(slab(width, 15, z - 40, z, 0, y) for z in np.linspace(high, start, 3))],
        "spindles": [
            slab(width, 25, high - 60, high, 0, y),
            *(rod((x, y, low), (x, y, high), 9) for x in np.linspace(-0.45, 0.45, 6) * width),
        ],
        "panel": [*posts, slab(width, 20, start, high, 0, y)],
        "soft": [slab(width, between(50, 120), low, high, 0, y, between(0.2, 0.9))],
    }[style]
    return leaning(np.concatenate(parts), slope, low)


def arms(width, depth, low, high):
    for x in (-width / 2, width / 2):
        yield slab(45, depth * 0.8, high - 25, high, x)
        yield rod((x, -depth * 0.3, low), (x, -depth * 0.3, high), 12)


def clutter(between, one_of, width, depth, height):
    for _ in range(one_of(0, 0, 0, 1, 3)):
        x, y, size = between(-0.35, 0.35) * width, between(-0.3, 0.3) * depth, between(80, 300)
        yield slab(size, between(60, 200), height, height + between(30, 350), x, y, one_of(0, 1))


def seat(between, one_of, width, high, bases, backs, has_arms):
    depth, height = between(400, 540), between(420, 500)
    yield from base(between, one_of, width, depth, height - 20, *bases)
    yield top(between, one_of, width, depth, height, "square", "soft")
    if backs:
        yield back(between, one_of, width, depth / 2 - 20, height, high, *backs)
    yield from arms(width, depth, height, height + between(180, 250)) if has_arms else ()


def upholstered(between, one_of, width, places):
    depth, legs, height = between(700, 1050), one_of(20, between(60, 280)), between(380, 470)
    softness, arm = one_of(0, between(0.15, 0.6)), one_of(0, *[between(60, 260)] * 4)
    yield from base(between, one_of, width, depth, legs, "legs", "legs", "sled", "plinth", "disc")
    yield slab(width, depth, legs, height - 80, softness=softness / 2)
    for x in (np.arange(places) - (places - 1) / 2) * (each := (width - 2 * arm) / places):
        yield slab(each, depth * 0.85, height - 100, height, x, -depth * 0.07, 0.3)
    rest = slab(width, between(100, 260), legs, between(650, 1100), 0, depth / 2 - 100, softness)
    yield leaning(rest, between(0, 0.25), height)
    high = between(520, 720)
    yield from (slab(arm, depth, legs, high, x * (width - arm) / 2, 0, softness) for x in (-1, 1) if arm)
    if places > 2 and one_of(True, False, False):
        yield slab(each, depth * 0.8, legs, height, each, -depth * 0.8, softness)


def fronts(between, one_of, width, depth, low, high, x=0):
    """A carcass with doors or drawers."""
    yield slab(width, depth, low, high, x)
    columns, rows = max(1, round(width / between(400, 900))), one_of(1, 1, 2, 3, 5)
    wide, tall = width / columns, (high - low) / rows
    for column, row in product(range(columns), range(rows)):
        at, z = x + (column + 0.5) * wide - width / 2, low + row * tall
        yield slab(wide - 12, 36, z + 6, z + tall - 6, at, -depth / 2)
        yield slab(wide / 4, 30, z + tall * 0.6, z + tall * 0.6 + 15, at, -depth / 2 - 30)


def frame(width, depth, height, bar, low=0, x=0):
    yield from (slab(bar, depth, low, height, x + side * (width - bar) / 2) for side in (-1, 1))
    yield from (slab(width, depth, z, z + bar, x) for z in (low, height - bar))


def shade(between, one_of, radius, height, at):
    profiles = (
        [(radius, 0), (radius * between(0.1, 1), height)],
        [(radius * np.cos(angle), height * np.sin(angle)) for angle in np.linspace(one_of(0, -1.5), 1.5, 7)],
    )
    return turned(one_of(*profiles), at, squareness=one_of(1, 1, 1, 0.1))


def standing_lamp(between, one_of, height, radius):
    reach = one_of(0, 0, between(0.15, 0.6) * height)
    if reach or one_of(True, True, False):
        yield from base(between, one_of, 2 * radius, 2 * radius, height / 5, "disc", "disc", "star")
    else:
        yield slab(radius, radius, 0, height * 0.6, softness=1)
    yield rod((0, 0, 20), (0, 0, height * 0.8), between(6, 18))
    yield rod((0, 0, height * 0.8), (0, -reach, height), 8)
    yield shade(between, one_of, radius, tall := radius * between(0.7, 1.7), (0, -reach, height - tall / 2))


def hollow(between, radius, height, foot):
    bulge = between(min(foot, 1), 1.15)
    outside = [(0, 0), (radius * foot, 0), (radius * bulge, height * 0.45), (radius, height)]
    return [*outside, *((r * 0.88, max(z, height * 0.12)) for r, z in outside[::-1])]


@model
def chair(between, one_of):
    bases, backs = ("legs", "legs", "legs", "sled", "cross"), ("slats", "spindles", "panel", "soft")
    return seat(between, one_of, between(380, 560), between(740, 1100), bases, backs, one_of(0, 0, 1))


@model
def office_chair(between, one_of):
    backs = ("panel", "soft", "soft")
    return seat(between, one_of, between(450, 620), between(820, 1300), ["star"], backs, one_of(0, 1, 1))


@model
def bench(between, one_of):
    bases, backs = ("legs", "panels", "sled"), one_of((), ("slats", "spindles"))
    return seat(between, one_of, between(1100, 2200), between(750, 900), bases, backs, backs and one_of(0, 1))


@model
def stool(between, one_of):
    width, height = between(300, 450), one_of(between(400, 500), between(620, 820))
    yield from base(between, one_of, width, width, height - 20, "legs", "legs", "sled", "disc", "cross")
    yield top(between, one_of, width, width, height, "square", "round", "soft")
    if height > 600 and one_of(True, False, False):
        yield back(between, one_of, width, width / 2, height, height + between(100, 300), "panel", "soft")


@model
def armchair(between, one_of):
    return upholstered(between, one_of, between(650, 1150), 1)


@model
def sofa(between, one_of):
    places = one_of(2, 2, 3, 3, 4)
    return upholstered(between, one_of, places * between(560, 850) + 150, places)


@model
def bed(between, one_of):
    width, depth, legs = one_of(900, 1000, 1400, 1600, 1900), between(1950, 2250), between(30, 300)
    height = legs + between(200, 400)
    yield from base(between, one_of, width, depth, legs, "legs", "plinth")
    yield slab(width, depth, legs, height, softness=between(0.05, 0.3))
    for x in one_of((), (0,), (-width / 4, width / 4)):
        yield slab(width * 0.45, 400, height - 20, height + 130, x, depth * 0.37, 0.7)
    for y, high in [(1, between(250, 800)), (-1, between(50, 350))][: one_of(0, 1, 1, 1, 2, 2)]:
        yield back(between, one_of, width, y * depth / 2, legs, height + high, "spindles", "soft", "panel")


@model
def table(between, one_of):
    width, height = between(600, 2400), one_of(between(700, 780), between(700, 780), between(320, 520))
    depth = min(width, between(600, 1200))
    styles = ("legs", "legs", "legs", "disc", "star", "cross", "sled", "panels")
    yield from base(between, one_of, width * 0.85, depth * 0.85, height - 15, *styles)
    yield top(between, one_of, width, depth, height, "square", "square", "round")
    yield from clutter(between, one_of, width, depth, height)


@model
def desk(between, one_of):
    width, depth, height = between(1000, 2000), between(550, 850), between(720, 780)
    yield from base(between, one_of, width, depth, height - 15, "legs", "panels", "sled")
    yield top(between, one_of, width, depth, height, "square")
    for side in one_of((), (1,), (-1,), (-1, 1)):
        low = one_of(20, between(150, 600))
        yield from fronts(between, one_of, 400, depth * 0.9, low, height - 20, side * (width / 2 - 220))
    yield slab(width * 0.95, 18, between(200, 650), height + one_of(0, 0, 400), 0, depth / 2 - 20)
    yield from clutter(between, one_of, width, depth, height)


@model
def cabinet(between, one_of):
    width, depth, legs = between(400, 2000), between(350, 620), one_of(10, between(60, 250))
    height = one_of(between(500, 1100), between(500, 1100), between(1700, 2300))
    yield from base(between, one_of, width, depth, legs, "legs", "plinth")
    yield from fronts(between, one_of, width, depth, legs, height)
    yield from clutter(between, one_of, width, depth, height)


@model
def shelf(between, one_of):
    width, depth, height = between(400, 2000), between(250, 450), between(750, 2200)
    yield from base(between, one_of, width, depth, height, "panels", "panels", "sled")
    yield from [slab(width, 8, 0, height, 0, depth / 2)] * one_of(0, 1)
    yield from (slab(20, depth, 0, height, x * width) for x in one_of((), (), (0,), (-0.17, 0.17)))
    for z in np.linspace(between(20, 150), height, round(height / between(280, 450)) + 1):
        yield slab(width, depth, z - 20, z)
        yield from clutter(between, one_of, width, depth, z) if z < height else ()


@model
def appliance(between, one_of):
    width, depth, height = (
        one_of(600, 600, 450, 900),
        between(550, 700),
        one_of(850, 850, between(1400, 2000)),
    )
    yield slab(width, depth, 0, height, softness=one_of(0, 0.08))
    if height < 900 and one_of(True, False):
        yield rod((0, 0, 420), (0, -depth / 2 - 40, 420), width / 3)
    else:
        yield slab(width - 20, 50, 100, height * between(0.6, 0.85), 0, -depth / 2)
        yield rod((-width / 3, -depth / 2 - 55, height / 2), (width / 3, -depth / 2 - 55, height / 2), 10)
    for x in np.linspace(-0.35, 0.35, one_of(0, 2, 5)) * width:
        yield rod((x, 0, height - 60), (x, -depth / 2 - 25, height - 60), 20)


@model
def door(between, one_of):
    leaves, height = one_of(1, 1, 1, 2), between(2000, 2400)
    width = leaves * between(750, 1050)
    yield from list(frame(width, between(80, 250), height, between(40, 100)))[:2]
    yield slab(width, 120, height - 70, height)
    leaf = [
        slab(width - 80, 40, 5, height - 50),
        slab(130, 150, 1030, 1055, (width / 2 - 150) * (2 - leaves)),
    ]
    leaf += [slab(width * 0.6, 60, z, z + height / 3) for z in one_of((), (200, height / 2))]
    leaf = np.concatenate(leaf)
    yield leaf - (leaf[:, :, :1] + width / 2) * (0, one_of(0, 0, 0, 0.7), 0)


@model
def window(between, one_of):
    sashes, height, depth = one_of(1, 2, 2, 3), between(600, 2100), between(60, 250)
    width = sashes * between(450, 900)
    yield from frame(width, depth, height, between(40, 90))
    for x in (np.arange(sashes) - (sashes - 1) / 2) * width / sashes:
        yield from frame(width / sashes, 50, height - 30, 70, 30, x)
    yield from (slab(width, 30, z * height, z * height + 30) for z in one_of((), (0.7,), (0.33, 0.66)))
    yield from [slab(width, 6, 0, height)] * one_of(0, 1, 1, 1)
    yield from [slab(width + 80, depth + 120, 0, 35, 0, -50)] * one_of(0, 1)


@model
def radiator(between, one_of):
    width, height, depth = (
        between(400, 1600),
        one_of(between(400, 900), between(1200, 1800)),
        between(50, 160),
    )
    yield from (slab(30, depth, 0, height, x) for x in np.arange(-width / 2, width / 2, between(35, 80)))
    yield from (rod((-width / 2 - 70, 0, z), (width / 2, 0, z), 18) for z in (50, height - 50))


@model
def switch(between, one_of):
    side, gangs = between(70, 90), one_of(1, 1, 1, 2, 3)
    yield slab(side * gangs, between(6, 14), 0, side, softness=one_of(0, 0.15))
    for x in (np.arange(gangs) - (gangs - 1) / 2) * side:
        key = slab(side * between(0.3, 0.7), 12, side * 0.2, side * 0.8, x, -6)
        yield one_of(key, rod((x, 0, side / 2), (x, -between(8, 22), side / 2), side / 4))


@model
def floor_lamp(between, one_of):
    return standing_lamp(between, one_of, between(1200, 1900), between(110, 280))


@model
def table_lamp(between, one_of):
    return standing_lamp(between, one_of, between(300, 650), between(70, 200))


@model
def pendant(between, one_of):
    radius, height, lights = between(100, 400), between(500, 1300), one_of(1, 1, 1, 3, 6)
    yield rod((0, 0, 80), (0, 0, height), 5)
    yield rod((0, 0, height - 30), (0, 0, height), between(40, 80))
    for angle in np.linspace(0, 2 * np.pi, lights, endpoint=False):
        at = np.array([np.cos(angle), np.sin(angle), 0]) * radius * (lights > 1)
        yield shade(between, one_of, radius / lights**0.7, between(90, 300), at)
        yield rod(at, (0, 0, 150), 6)


@model
def washbasin(between, one_of):
    radius, depth, height = between(200, 450), between(350, 520), between(110, 220)
    yield turned(
        hollow(between, radius, height, between(0.4, 1)),
        depth=depth / radius / 2,
        squareness=between(0.15, 1),
    )
    if one_of(True, True, False):
        yield rod((0, depth * 0.45, height), (0, depth * 0.45, height + 150), 18)
        yield rod((0, depth * 0.45, height + 140), (0, depth * 0.15, height + 120), 12)
    yield from one_of([], [rod((0, 60, -650), (0, 60, 10), 100)], [rod((0, 0, -250), (0, 0, 10), 22)])


@model
def toilet(between, one_of):
    radius, depth, low = between(175, 200), between(480, 600), one_of(0, 0, 100)
    bowl = hollow(between, radius, 410 - low, between(0.5, 0.9))
    yield turned(bowl, (0, 0, low), depth / radius / 2, between(0.4, 1))
    yield slab(2 * radius * between(0.6, 1), 200, low, 400, 0, depth / 2 - 50, 0.2)
    lids = slab(2 * radius, depth, 400, 440, softness=0.7), slab(2 * radius, 30, 410, 850, 0, depth / 3, 0.7)
    yield one_of(*lids)
    yield from [slab(between(350, 480), 180, 400, between(720, 900), 0, depth / 2 + 40, 0.2)] * (not low)


@model
def bottle(between, one_of):
    radius, height, shoulder = between(28, 60), between(150, 330), between(0.5, 0.85)
    neck = [(between(11, 17), height * between(shoulder, 0.95)), (14, height), (0, height)]
    body = [(0, 0), (radius, 0), (radius * between(0.8, 1.1), height * shoulder)]
    yield turned(body + neck, depth=one_of(1, 1, 0.6), squareness=one_of(1, 1, 0.4))


@model
def cup(between, one_of):
    radius, height, stem = between(30, 50), between(55, 130), one_of(0, 0, between(50, 100))
    yield turned(hollow(between, radius, height, 0.2 if stem else between(0.5, 1)), (0, 0, stem))
    if stem:
        yield turned([(0, 0), (radius * 0.9, 0), (4, 6), (4, stem)])
    elif one_of(True, False):
        grip = [(radius * 0.8, 0, height * 0.2), (radius + 30, 0, height * 0.6), (radius, 0, height * 0.85)]
        yield from (rod(start, end, 5) for start, end in (grip[:2], grip[1:]))


@model
def plant(between, one_of):
    radius, pot, height = between(70, 220), between(120, 450), between(200, 1300)
    yield turned(hollow(between, radius, pot, between(0.6, 1)), squareness=one_of(1, 1, 0.1))
    spread, trunk = height * between(0.2, 0.6), pot + height * one_of(0, between(0.2, 0.6))
    yield rod((0, 0, 20), (0, 0, trunk), 12)
    for _ in range(one_of(6, 15, 40)):
        x, y, z = between(-spread, spread), between(-spread, spread), between(trunk + 30, pot + height)
        yield rod((0, 0, trunk), (x, y, z), 3)
        yield rod((x, y, z), (x * 1.3, y * 1.3, z + between(-80, 80)), height / 18, 0.1)
