// The next question shows at once. Answers go to the server one after another behind it,
// and one that fails brings its question back.

const stage = document.querySelector("#stage");
const message = document.querySelector("#message");
const reviewer = document.querySelector("#reviewer");
// Kept over reloads, or the server would hold questions back for a reviewer who is this one.
const tab = (sessionStorage.tab ??= Math.random().toString(36).slice(2));
const ALIASES = { y: "a", n: "r", z: "u" };
const VERBS = { accept: "Accepted", reject: "Rejected", correct: "Corrected" };
const MOST_SKIPPED = 2000;
const IDLE_REFRESH_MS = 3000;

let [current, ...upcoming] = stage.querySelectorAll(".question");
let sending = Promise.resolve();
let unsent = 0;
const history = []; // { card, skipped, decision }

function say(text, tone = "") {
  message.textContent = text;
  message.className = tone;
}

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body ? post : {}).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => null))?.detail ?? `the server answered ${response.status}`);
}

async function fragment(path, body) {
  const template = document.createElement("template");
  template.innerHTML = await (await request(path, body)).text();
  return document.importNode(template.content, true);
}

function show(card) {
  current = card;
  stage.replaceChildren(...(card ? [card] : []));
  if (card) {
    card.hidden = false;
    card.focus({ preventScroll: true });
    scrollTo(0, 0);
    card.querySelector(".asked").scrollIntoView({ block: "nearest" });
  }
  const enabled = {
    a: card?.dataset.proposes === "true", r: card, s: card, e: card?.querySelector(".edit"), u: history.length,
  };
  for (const button of document.querySelectorAll(".answers button")) button.disabled = !enabled[button.dataset.key];
  document.querySelector("#done").hidden = Boolean(card) || unsent > 0;
  const again = document.querySelector("[data-key=g]");
  if (again) again.hidden = !history.some((step) => step.skipped);
}

function bringBack(card) {
  upcoming = [current, ...upcoming].filter((other) => other && other.id !== card.id);
  show(card);
}

async function refill() {
  const skip = history.filter((step) => step.skipped).map((step) => step.card.id).slice(-MOST_SKIPPED);
  const shown = current ? [current.id] : [];
  const cards = await fragment(`/review/cards${location.search}`, { tab, shown, skip });
  if (unsent) return; // Out of date already, and another refill follows.
  const counts = JSON.parse(cards.querySelector("data").value);
  counts[""] = Object.values(counts).reduce((sum, count) => sum + count, 0);
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = (counts[count.dataset.count] ?? 0).toLocaleString("en");
  }
  upcoming = [...cards.querySelectorAll(".question")].filter((card) => card.id !== current?.id);
  for (const image of cards.querySelectorAll("img")) image.loading = "eager";
  if (!current) show(upcoming.shift());
}

function send(job = () => {}) {
  unsent += 1;
  sending = sending.then(job).then(() => (unsent -= 1) || refill())
    .catch((error) => say(`No further questions: ${error.message}.`, "bad"));
}

function decide(answer, value, question = current.id) {
  const step = { card: current };
  history.push(step);
  send(async () => {
    try {
      const body = { question, answer, value, reviewer: reviewer.value.trim() };
      const { decision, changed, overruled, is_repeat } = await (await request("/api/review/decisions", body)).json();
      step.decision = is_repeat ? null : decision.id;
      const effect = changed ? `; ${changed.toLocaleString("en")} product${changed > 1 ? "s" : ""} updated` : "";
      const rival = overruled ? ` This overrules ${overruled.reviewer ?? "another reviewer"}; undo restores their answer.` : "";
      if (!step.undone) say(`${VERBS[decision.answer]}${effect}.${rival}`, overruled ? "warn" : "good");
    } catch (error) {
      if (!step.undone) history.splice(history.indexOf(step), 1);
      bringBack(step.card);
      say(`Not saved: ${error.message}.`, "bad");
    }
  });
  show(upcoming.shift());
}

function undo() {
  const step = history.pop();
  if (!step) return;
  step.undone = true;
  bringBack(step.card);
  send(async () => {
    try {
      const by = new URLSearchParams({ reviewer: reviewer.value.trim() });
      if (step.decision) await request(`/api/review/decisions/${step.decision}/undo?${by}`, {});
      say("Undone.", "good");
    } catch (error) {
      history.push(step);
      say(`Not undone: ${error.message}.`, "bad");
    }
  });
}

function accept() {
  const parts = [...current.querySelectorAll(".part")];
  const kept = parts.filter((part) => part.ariaChecked === "true");
  if (current.dataset.proposes !== "true") edit();
  else if (kept.length === parts.length) decide("accept");
  else if (kept.length) decide("correct", kept.map((part) => part.dataset.text).join(" "));
  else decide("reject");
}

function skip() {
  history.push({ card: current, skipped: true });
  say("Skipped.");
  send();
  show(upcoming.shift());
}

function edit() {
  const form = current.querySelector(".edit");
  if (!form) return;
  form.hidden = false;
  form.querySelector("input, textarea").select();
}

function save(form) {
  const field = form.querySelector("input, textarea");
  const selected = field.value.slice(field.selectionStart, field.selectionEnd);
  const isPart = field.matches("textarea") && selected.trim() && selected !== field.value;
  const value = isPart ? selected : form.querySelector(".option")?.dataset.value ?? field.value;
  if (!value.trim()) return;
  form.hidden = true;
  decide("correct", value);
}

function activate(control) {
  if (control.matches(".part")) control.ariaChecked = String(control.ariaChecked !== "true");
  else decide("correct", control.dataset.value);
}

function press(key) {
  if (key === "u") return undo();
  if (key === "g") {
    for (const step of history) step.skipped = false;
    return send();
  }
  if (!current) return;
  if (/^\d$/.test(key)) return current.querySelectorAll(`[data-key="${key}"]`).forEach(activate);
  const open = () => current.querySelector("[data-key=o] a")?.click();
  const page = current.querySelector("[data-key=x]")?.dataset.question;
  const drop = () => page && decide("reject", null, page);
  ({ a: accept, r: () => decide("reject"), s: skip, e: edit, o: open, x: drop })[key]?.();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const form = event.target.closest(".edit");
  if (form) return editKey(event, form);
  if (event.target === reviewer && ["Enter", "Escape"].includes(event.key)) reviewer.blur();
  // A key that is held down would answer questions that nobody has seen.
  if (event.repeat || event.target.closest("input") || !/^[a-z\d]$/i.test(event.key)) return;
  event.preventDefault();
  const key = event.key.toLowerCase();
  press(ALIASES[key] ?? key);
});

function editKey(event, form) {
  const stops = [...form.querySelectorAll("input, .option")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") form.reset();
  else if (event.key === "Enter" && event.target.matches("textarea")) form.requestSubmit();
  else if (step && stops.length > 1) stops[stops.indexOf(event.target) + step]?.focus();
  else return;
  event.preventDefault();
}

addEventListener("click", (event) => {
  const control = event.target.closest(".part, .option, button[data-key]");
  if (!control) return;
  if (control.matches(".part, .option")) activate(control);
  else press(control.dataset.key);
});

let searching = Promise.resolve();
stage.addEventListener("input", ({ target }) => {
  const picks = target.form.querySelector(".picks");
  if (!picks) return;
  const q = target.value;
  const query = new URLSearchParams({ site: current.dataset.site, q });
  searching = fragment(`/review/picks?${query}`).then(
    (found) => q === target.value && picks.replaceChildren(found),
    (error) => say(`Cannot search: ${error.message}.`, "bad"),
  );
});
stage.addEventListener("submit", async (event) => {
  event.preventDefault();
  await searching;
  if (!event.target.hidden && event.target.isConnected) save(event.target);
});
stage.addEventListener("reset", ({ target }) => {
  target.hidden = true;
  target.querySelector(".picks")?.replaceChildren();
  current.focus();
});
addEventListener("beforeunload", (event) => unsent && event.preventDefault());

reviewer.value = localStorage.getItem("reviewer") ?? "";
reviewer.addEventListener("input", () => localStorage.setItem("reviewer", reviewer.value));
const refresh = () => (sending = sending.then(refill).catch(() => {}));
// What the site learns from the last answers may raise new questions.
setInterval(() => current || unsent || document.hidden || refresh(), IDLE_REFRESH_MS);
document.querySelector(".kinds [aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
show(current);
refresh();
