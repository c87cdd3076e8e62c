// Results follow the typing and the filters without a reload. The server draws them, as it does without scripts.

const PAUSE_MS = 120;
const REDRAWN = ["facets", "status", "results"];
const form = document.getElementById("search");
const box = form.elements.q;
let pending, timer;
let isTypingOn = false; // A burst of typing is one step of the browser's history.

function addressOf() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value && typeof value === "string"));
  return query.size ? `/?${query}` : "/";
}

// What tells an element from the others, so that its successor can be found after a redraw.
const identity = (one) =>
  JSON.stringify([one.tagName, one.id, one.name, one.type === "checkbox" && one.value, one.getAttribute("href")]);

function redraw(page) {
  const active = document.activeElement;
  const region = REDRAWN.map((id) => document.getElementById(id)).find((one) => one.contains(active));
  const unfolded = [...form.querySelectorAll("#facets details[open]")].map((one) => one.id);
  for (const id of REDRAWN) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  document.title = page.title;
  if (!region || active === region) return;
  const successor = [...region.querySelectorAll("a, input, summary")].find((one) => identity(one) === identity(active));
  if (successor?.type === "checkbox") successor.closest("#facets details")?.setAttribute("open", "");
  if (successor?.type === "text") successor.value = active.value;
  (successor ?? region).focus({ preventScroll: true });
  if (successor?.type === "text") successor.setSelectionRange(active.selectionStart, active.selectionEnd);
}

async function show(address) {
  pending?.abort();
  pending = new AbortController();
  let page;
  try {
    const response = await fetch(address, { signal: pending.signal });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch (error) {
    if (error.name !== "AbortError") document.getElementById("status").textContent = "The server does not answer.";
    return;
  }
  if (page.getElementById("results")) redraw(page);
  else location.assign(address);
}

function update(typing) {
  clearTimeout(timer);
  const address = addressOf();
  if (address !== location.pathname + location.search) {
    const isSameStep = isTypingOn && typing !== undefined;
    if (!isSameStep) history.replaceState({ top: scrollY }, "");
    history[isSameStep ? "replaceState" : "pushState"](null, "", address);
  }
  isTypingOn = Boolean(typing);
  show(address);
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE_MS, true);
});
form.addEventListener("change", (event) => event.target.closest("#facets") && update());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  update(false);
});
addEventListener("popstate", async ({ state }) => {
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  isTypingOn = false;
  await show(location.pathname + location.search);
  // The browser has tried to scroll back already, while the other results were still there.
  if (state) scrollTo(0, state.top);
});

const filters = form.querySelector(".facets");
const narrow = matchMedia("(max-width: 760px)");
const foldFilters = () => (filters.open = !narrow.matches);
narrow.addEventListener("change", foldFilters);
foldFilters();
// On a phone the filters cover the lower half of the screen, so the results move into the upper half.
filters.addEventListener("toggle", () => {
  const status = document.getElementById("status");
  if (narrow.matches && filters.open && status.getBoundingClientRect().top > 0) status.scrollIntoView();
});

form.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const cards = [...form.querySelectorAll(".card")];
  const columns = cards.filter((card) => card.offsetTop === cards[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const at = cards.indexOf(event.target);
  let next;
  if (event.target === box && event.key === "ArrowDown") next = cards[0];
  else if (at >= 0 && step) next = at + step < 0 ? box : cards[Math.min(at + step, cards.length - 1)];
  else if (event.key === "Escape" && narrow.matches && filters.contains(event.target)) {
    filters.open = false;
    next = filters.querySelector("summary");
  }
  if (next) {
    event.preventDefault();
    next.focus();
  }
});
