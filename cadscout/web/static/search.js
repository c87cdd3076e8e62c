// Results follow the typing and the filters without a reload. The server draws them, as it does without scripts.

const PAUSE_MS = 120;
const form = document.getElementById("search");
const box = form.elements.q;
let pending, timer;
let isTypingOn = false; // A burst of typing is one step of the browser's history.

function addressOf() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  return query.size ? `/?${query}` : "/";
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
  if (!page.getElementById("results")) return location.assign(address);
  const { name, value, type } = document.activeElement;
  for (const id of ["facets", "status", "results"]) {
    document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
  document.title = page.title;
  if (type === "checkbox") [...form.elements].find((one) => one.name === name && one.value === value)?.focus();
}

function update(typing) {
  clearTimeout(timer);
  const address = addressOf();
  if (address !== location.pathname + location.search) {
    history[isTypingOn && typing !== undefined ? "replaceState" : "pushState"](null, "", address);
  }
  isTypingOn = Boolean(typing);
  show(address);
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE_MS, true);
});
form.addEventListener("change", (event) => event.target !== box && update());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  update(false);
});
addEventListener("popstate", () => {
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  isTypingOn = false;
  show(location.pathname + location.search);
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
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

const narrow = matchMedia("(max-width: 760px)");
const foldFilters = () => (form.querySelector(".facets").open = !narrow.matches);
narrow.addEventListener("change", foldFilters);
foldFilters();
