// The numbers of open questions. They follow each answer at once, and say why when they jump.

import { counted } from "./requests.js";

const fields = [...document.querySelectorAll("[data-count]")];
const note = document.querySelector("#count-note");
const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
let counts = JSON.parse(document.querySelector("#stage data").value);

function draw() {
  for (const field of fields) {
    const count = field.dataset.count ? counts[field.dataset.count] ?? 0 : total(counts);
    field.textContent = Math.max(count, 0).toLocaleString("en");
  }
}

export function shiftCount(kind, by) {
  counts[kind] = (counts[kind] ?? 0) + by;
  note.textContent = "";
  draw();
}

// `isOwnDoing` is true while this page's own answers are the likely cause of a difference.
export function setCounts(actual, isOwnDoing) {
  const jump = total(actual) - total(counts);
  counts = actual;
  draw();
  if (!jump) return;
  const cause = isOwnDoing ? "because of your last answers" : "because of another reviewer or a crawl";
  note.textContent = `${counted(Math.abs(jump), jump > 0 ? "new question" : "other question")} ${jump > 0 ? "came up" : "fell away"} ${cause}.`;
}
