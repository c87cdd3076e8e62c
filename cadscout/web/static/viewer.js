// Turns a model in a dialog. It draws the pixels itself, so it also works where WebGL is switched off.

const LIGHT = [-0.35, -0.75, 0.56]; // To the right, down and towards the viewer, as in the previews.
const CREASE = Math.cos((38 * Math.PI) / 180);
const FINE = 1280;
const QUICK = 640; // Pixels along a side: at rest, and while the model moves.
const REST_MS = 150;

const dialog = document.getElementById("viewer");
const canvas = dialog.querySelector("canvas");
const status = dialog.querySelector("[role=status]");
let mesh, radius, view, loading, frame, resting;

export async function show(address, title) {
  dialog.querySelector("h2").textContent = title;
  status.textContent = "Fetching the file from the maker …";
  mesh = undefined;
  canvas.width = QUICK;
  dialog.showModal();
  loading = new AbortController();
  try {
    const response = await fetch(address, { signal: loading.signal });
    if (!response.ok) throw new Error((await response.json()).detail);
    mesh = new Int16Array(await response.arrayBuffer());
  } catch (error) {
    if (error.name !== "AbortError") status.textContent = `Sorry, ${error.message}.`;
    return;
  }
  radius = 1;
  for (let at = 0; at < mesh.length; at += 3) radius = Math.max(radius, Math.hypot(mesh[at], mesh[at + 1], mesh[at + 2]));
  view = { around: 0.56, above: 0.42, zoom: 1 };
  status.textContent = "Drag or use the arrow keys to turn it. Scroll, or press + and −, to zoom.";
  canvas.focus();
  draw(FINE);
}

function move(around, above, zoom = 1) {
  if (!mesh) return;
  view.around += around;
  view.above = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, view.above + above));
  view.zoom = Math.max(0.5, Math.min(8, view.zoom * zoom));
  cancelAnimationFrame(frame);
  clearTimeout(resting);
  frame = requestAnimationFrame(() => draw(QUICK));
  resting = setTimeout(draw, REST_MS, FINE);
}

function draw(size) {
  if (!mesh) return;
  const points = projected(size);
  const nearest = new Int32Array(size * size).fill(-1);
  const nearness = new Float32Array(size * size).fill(-Infinity);
  const normals = new Float32Array(mesh.length / 3);
  for (let number = 0; number < mesh.length / 9; number++) fill(points, number, size, nearest, nearness, normals);

  const isEdge = (here, there, axis) => {
    const one = 3 * nearest[here], other = 3 * nearest[there];
    if (one === other) return false;
    if (one < 0 || other < 0) return true;
    const slope = Math.abs(normals[one + axis]) / Math.max(normals[one + 2], 0.05);
    const agreement = normals[one] * normals[other] + normals[one + 1] * normals[other + 1] + normals[one + 2] * normals[other + 2];
    return agreement < CREASE || Math.abs(nearness[here] - nearness[there]) > 4 + 2 * slope;
  };
  const image = new ImageData(size, size);
  for (let at = 0; at < size * (size - 1); at++) {
    const own = 3 * nearest[at];
    const onEdge = isEdge(at, at + 1, 0) || isEdge(at, at + size, 1);
    if (own < 0 && !onEdge) continue;
    const lit = onEdge ? 0 : normals[own] * LIGHT[0] + normals[own + 1] * LIGHT[1] + normals[own + 2] * LIGHT[2];
    const shade = onEdge ? 60 : 255 * (0.36 + 0.46 * Math.max(lit, 0) + 0.14 * normals[own + 2]);
    const tint = (255 - shade) / 9;
    image.data[4 * at] = shade;
    image.data[4 * at + 1] = shade + tint;
    image.data[4 * at + 2] = shade + 2 * tint;
    image.data[4 * at + 3] = 255;
  }
  canvas.width = canvas.height = size;
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Each corner as x and y in pixels, and its nearness.
function projected(size) {
  const scale = ((0.48 * size) / radius) * view.zoom;
  const [cos, sin] = [Math.cos(view.around), Math.sin(view.around)];
  const [level, rise] = [Math.cos(view.above), Math.sin(view.above)];
  const points = new Float32Array(mesh.length);
  for (let at = 0; at < mesh.length; at += 3) {
    const forward = mesh[at] * sin - mesh[at + 1] * cos;
    points[at] = size / 2 + scale * (mesh[at] * cos + mesh[at + 1] * sin);
    points[at + 1] = size / 2 + scale * (forward * rise - mesh[at + 2] * level);
    points[at + 2] = scale * (forward * level + mesh[at + 2] * rise);
  }
  return points;
}

function fill(points, number, size, nearest, nearness, normals) {
  const at = 9 * number;
  const x = points[at], y = points[at + 1], z = points[at + 2];
  const ux = points[at + 3] - x, uy = points[at + 4] - y, uz = points[at + 5] - z;
  const vx = points[at + 6] - x, vy = points[at + 7] - y, vz = points[at + 8] - z;
  const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
  if (!nz) return;
  const length = Math.sign(nz) * Math.sqrt(nx * nx + ny * ny + nz * nz);
  normals[3 * number] = nx / length;
  normals[3 * number + 1] = ny / length;
  normals[3 * number + 2] = nz / length;
  const last = Math.min(size, y + Math.max(0, uy, vy));
  for (let row = Math.max(0, Math.ceil(y + Math.min(0, uy, vy))); row < last; row++) {
    let left = Infinity, right = -Infinity;
    for (let corner = 0; corner < 9; corner += 3) {
      const from = at + corner, to = at + ((corner + 3) % 9);
      if (points[from + 1] <= row === points[to + 1] <= row) continue;
      const crossing = points[from] + ((row - points[from + 1]) / (points[to + 1] - points[from + 1])) * (points[to] - points[from]);
      left = Math.min(left, crossing);
      right = Math.max(right, crossing);
    }
    for (let column = Math.max(0, Math.ceil(left)); column < right && column < size; column++) {
      const near = z - (nx * (column - x) + ny * (row - y)) / nz;
      if (near > nearness[row * size + column]) {
        nearness[row * size + column] = near;
        nearest[row * size + column] = number;
      }
    }
  }
}

let grip;
canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  grip = event;
});
canvas.addEventListener("pointermove", (event) => {
  if (!canvas.hasPointerCapture(event.pointerId) || event.pointerId !== grip.pointerId) return;
  move((grip.clientX - event.clientX) / 120, (event.clientY - grip.clientY) / 120);
  grip = event;
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  move(0, 0, event.deltaY < 0 ? 1.1 : 1 / 1.1);
});
canvas.addEventListener("keydown", (event) => {
  const steps = { ArrowLeft: [0.2, 0], ArrowRight: [-0.2, 0], ArrowUp: [0, -0.2], ArrowDown: [0, 0.2], "+": [0, 0, 1.2], "-": [0, 0, 1 / 1.2] };
  if (event.key in steps && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    move(...steps[event.key]);
  }
});
dialog.addEventListener("close", () => loading.abort());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
