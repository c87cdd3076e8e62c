// The review page. The next question shows at once, while the answers go out through the outbox.

import { Outbox, newId } from "./outbox.js";
import {
  counted, element, find, fragment, isSecondClick, json, lessonOf, reviewerName, stepThroughPicks, undoDecision,
} from "./requests.js";
import { setCounts, shiftCount } from "./review_counts.js";

const [stage, message, lesson, unsaved, refused, reviewer] =
  ["stage", "message", "lesson", "unsaved", "refused", "reviewer"].map((id) => document.getElementById(id));
// Kept over reloads, or the server would hold questions back for a reviewer who is this one.
const tab = (sessionStorage.tab ??= newId());
const ALIASES = { y: "a", n: "r", z: "u" };
const VERBS = { accept: "Accepted", reject: "Rejected", correct: "Corrected" };
const MOST_STEPS = 500;
const REFRESH_MS = 3000;

let [current, ...upcoming] = stage.querySelectorAll(".question");
let shownAt = 0;
let version = 0; // Counts what the reviewer does, so that a list of questions from before that is dropped.
let learning = 0; // The answers whose lessons are awaited.
let searching = Promise.resolve();
// What undo goes back through, over reloads too: { card, kind, text, skipped } and, for an answer, { body, decision }.
const steps = JSON.parse(sessionStorage.steps ?? "[]");
const answeredCards = new Map();
const outbox = new Outbox({ send, done, changed: drawControls });

function say(text, tone = "") {
  Object.assign(message, { textContent: text, className: tone });
}

function saveSteps() {
  version += 1;
  sessionStorage.steps = JSON.stringify(steps.slice(-MOST_STEPS));
}

function drawControls() {
  const { jobs, trouble } = outbox;
  const enabled = {
    a: current?.dataset.proposes === "true" || openForm(), r: current, s: current, e: current?.querySelector(".edit"), u: steps.length,
  };
  for (const button of document.querySelectorAll(".answers .keys button")) button.disabled = !enabled[button.dataset.key];
  document.querySelector("#done").hidden = Boolean(current) || jobs.length > 0;
  document.querySelector("[data-key=g]")?.toggleAttribute("hidden", !steps.some((step) => step.skipped));
  unsaved.hidden = !trouble;
  const waiting = jobs.map(({ isUndo, step }) => element("li", {}, `${isUndo ? "Undo" : VERBS[step.body.answer]}: ${step.text}`));
  const what = jobs.every((job) => job.isUndo) ? "Not undone yet" : "Not saved yet";
  const heading = `${what}: ${trouble}. This browser keeps ${counted(jobs.length, "change")} and goes on trying.`;
  unsaved.replaceChildren(...(trouble ? [heading, element("ul", {}, ...waiting)] : []));
}

function show(card) {
  [current, shownAt] = [card, performance.now()];
  stage.replaceChildren(...(card ? [card] : []));
  if (card) {
    card.hidden = false;
    card.focus({ preventScroll: true });
    scrollTo(0, 0);
    card.querySelector(".asked").scrollIntoView({ block: "nearest" });
  }
  drawControls();
}

function bringBack(card) {
  upcoming = [current, ...upcoming].filter((other) => other && other.id !== card.id);
  show(card);
}

// After a reload the card has to be fetched again.
async function recall(step) {
  const card = answeredCards.get(step.card)
    ?? await fragment(`/review/cards/${step.card}`).then((cards) => cards.querySelector(".question"), () => null);
  if (card) bringBack(card);
  return card;
}

async function refill() {
  if (outbox.jobs.length) return;
  const [began, isOwnDoing] = [version, learning > 0];
  const skip = steps.filter((step) => step.skipped).map((step) => step.card).slice(-MOST_STEPS);
  const body = { tab, shown: current ? [current.id] : [], skip };
  const cards = await fragment(`/review/cards${location.search}`, body).catch(() => null);
  if (!cards || began !== version) return;
  setCounts(JSON.parse(cards.querySelector("data").value), isOwnDoing);
  upcoming = [...cards.querySelectorAll(".question")].filter((card) => card.id !== current?.id);
  for (const image of cards.querySelectorAll("img")) image.loading = "eager";
  if (!current) show(upcoming.shift());
}

// An undo sends its answer again if it has to, to learn the decision's number.
async function send({ step, isUndo }) {
  if (!isUndo) return json("/api/review/decisions", step.body);
  const outcome = step.decision ? null : await json("/api/review/decisions", step.body);
  return outcome?.is_late ? outcome : undoDecision(step.decision ?? outcome.decision.id);
}

function done({ step, isUndo }, outcome, refusal) {
  const at = steps.findIndex((one) => one.body?.receipt === step.body.receipt);
  const isUndone = outbox.jobs.some((job) => job.isUndo && job.step.body.receipt === step.body.receipt);
  if (refusal || outcome.is_late) {
    if (at >= 0) steps.splice(at, 1);
    if (!isUndo && !isUndone) refuse(step, refusal, outcome?.decision);
    if (isUndo) say(`Nothing to undo: ${refusal?.message ?? "another answer stands"}.`, "warn");
  } else {
    if (at >= 0) steps[at].decision = outcome.decision.id;
    if (!isUndone) say(...(isUndo ? undoWording(outcome) : answerWording(outcome, step)));
    awaitLesson(outcome.decision.id);
  }
  saveSteps();
  drawControls();
  refill();
}

const said = (decision) => `${decision.reviewer ?? "someone"} (${VERBS[decision.answer].toLowerCase()}${
  decision.answer === "correct" && !["link", "file"].includes(decision.kind) ? ` to “${decision.value}”` : ""})`;

function answerWording({ decision, changed, overruled, is_repeat }) {
  if (decision.undone) return ["This answer has been undone meanwhile.", "warn"];
  const effect = changed ? `; ${counted(changed, "product")} updated` : "";
  const rival = overruled ? ` This overrules ${said(overruled)}; undo restores that.` : "";
  return [`${VERBS[decision.answer]}${effect}.${is_repeat ? " The log had this answer already." : rival}`, overruled ? "warn" : "good"];
}

function undoWording({ restored }) {
  return restored ? [`Your answer is taken back, but that of ${said(restored)} stands.`, "warn"] : ["Undone.", "good"];
}

// It stays in sight until it is dismissed, since the reviewer may be several questions further on.
async function refuse(step, refusal, rival) {
  const note = element("p", { className: "notice bad row" });
  const button = (label, act) => element("button", { className: "button", onclick: () => (note.remove(), act?.()) }, label);
  if (refusal) {
    note.append(`Not saved: ${refusal.message}.`, button("OK"));
    note.dataset.card = step.card;
    shiftCount(step.kind, 1);
    if ((await recall(step)) && step.wasEditing) edit();
  } else {
    const overrule = () => submit({ ...step, body: { ...step.body, seen: null, receipt: newId() } });
    note.append(`Not saved: “${step.text}” was answered meanwhile by ${said(rival)}.`, button("Use my answer", overrule), button("Keep theirs"));
  }
  say("");
  refused.append(note);
}

async function awaitLesson(decision) {
  learning += 1;
  const learned = await lessonOf(decision).catch(() => null);
  if (learned?.summary) {
    lesson.className = learned.effects.some((one) => one.taught && one.status === "removed") ? "warn" : "";
    lesson.replaceChildren(learned.summary, " ", element("a", { href: "/changes", target: "_blank" }, "See the changes"));
  }
  await refill();
  learning -= 1;
}

function leave(more) {
  const text = current.querySelector(".asked").dataset.text.slice(0, 80);
  answeredCards.set(current.id, current);
  refused.querySelector(`[data-card="${current.id}"]`)?.remove();
  return { card: current.id, kind: current.dataset.kind, text, ...more };
}

function submit(step) {
  steps.push(step);
  saveSteps();
  say("Saving…");
  outbox.add({ step });
}

function decide(answer, value, question = current.id) {
  const body = { question, answer, value, reviewer: reviewerName(), receipt: newId(), seen: Number(current.dataset.seen) };
  const step = leave({ body, wasEditing: Boolean(openForm()) });
  openForm()?.toggleAttribute("hidden");
  shiftCount(step.kind, -1);
  submit(step);
  show(upcoming.shift());
}

function undo() {
  const step = steps.pop();
  if (!step) return;
  saveSteps();
  lesson.replaceChildren();
  recall(step);
  if (!step.body) return say("");
  shiftCount(step.kind, 1);
  say("Undoing…");
  outbox.add({ step, isUndo: true });
}

const openForm = () => current?.querySelector(".edit:not([hidden])");

function accept() {
  if (openForm()) return openForm().requestSubmit();
  const parts = [...current.querySelectorAll(".part")];
  const kept = parts.filter((part) => part.ariaChecked === "true");
  if (current.dataset.proposes !== "true") edit();
  else if (kept.length === parts.length) decide("accept");
  else if (kept.length) decide("correct", kept.map((part) => part.dataset.text).join(" "));
  else decide("reject");
}

// Where nothing else could take its place, a wrong value has to be corrected.
const reject = () => (current.dataset.rejects === "true" ? decide("reject") : edit());

function skip() {
  steps.push(leave({ skipped: true }));
  saveSteps();
  say("Skipped.");
  show(upcoming.shift());
  refill();
}

function edit() {
  const form = current.querySelector(".edit");
  if (!form) return;
  form.hidden = false;
  form.querySelector("input, textarea").select();
  drawControls();
}

function save(form) {
  const field = form.querySelector("input, textarea");
  const selected = field.value.slice(field.selectionStart, field.selectionEnd);
  const isPart = field.matches("textarea") && selected.trim() && selected !== field.value;
  const value = isPart ? selected : form.querySelector(".option")?.dataset.value ?? field.value;
  if (value.trim()) return decide("correct", value);
  say(field.type === "search" ? "Type the product's name or article number first." : "The correction is empty.", "warn");
  field.focus();
}

function activate(control) {
  if (control.matches(".part")) control.ariaChecked = String(control.ariaChecked !== "true");
  else decide("correct", control.dataset.value);
}

function press(key) {
  if (key === "u") return undo();
  if (key === "g") {
    for (const step of steps) step.skipped = false;
    saveSteps();
    return refill();
  }
  if (!current) return;
  if (/^\d$/.test(key)) return openForm() || current.querySelectorAll(`[data-key="${key}"]`).forEach(activate);
  const open = () => current.querySelector("[data-key=o] a")?.click();
  const page = current.querySelector("[data-key=x]")?.dataset.question;
  const drop = () => page && decide("reject", null, page);
  ({ a: accept, r: reject, s: skip, e: edit, o: open, x: drop })[key]?.();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // A key that is held down would answer questions that nobody has seen.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const form = event.target.closest(".edit");
  if (form) return editKey(event, form);
  if (event.target === reviewer && ["Enter", "Escape"].includes(event.key)) reviewer.blur();
  if (event.repeat || event.target.closest("input, select") || !/^[a-z\d]$/i.test(event.key)) return;
  event.preventDefault();
  const key = event.key.toLowerCase();
  press(ALIASES[key] ?? key);
});

function editKey(event, form) {
  if (event.key === "Escape") form.reset();
  else if (event.key === "Enter" && event.target.matches("textarea")) form.requestSubmit();
  else if (!stepThroughPicks(event, form)) return;
  event.preventDefault();
}

addEventListener("click", (event) => {
  const control = event.target.closest(".part, .option, button[data-key]");
  if (!control) return;
  if (control.matches(".part")) return activate(control);
  if (control.dataset.key !== "u" && isSecondClick(event, shownAt)) return;
  if (control.matches(".option")) activate(control);
  else press(control.dataset.key);
});

stage.addEventListener("input", ({ target }) => {
  const picks = target.form.querySelector(".picks");
  if (picks) searching = find(target, picks, "picks", current.dataset.site);
});
stage.addEventListener("submit", async (event) => {
  event.preventDefault();
  await searching;
  if (event.target === openForm()) save(event.target);
});
stage.addEventListener("reset", ({ target }) => {
  target.hidden = true;
  target.querySelector(".picks")?.replaceChildren();
  current.focus();
  drawControls();
});

reviewer.value = reviewerName();
reviewer.addEventListener("input", () => localStorage.setItem("reviewer", reviewer.value));
setInterval(() => document.hidden || refill(), REFRESH_MS);
document.querySelector(".kinds [aria-current]").scrollIntoView({ block: "nearest", inline: "center" });

outbox.start();
// The server does not know yet of the answers that an earlier page left unsent, nor of what was skipped.
const passed = new Set([...outbox.jobs.filter((job) => !job.isUndo).map((job) => job.step), ...steps.filter((step) => step.skipped)].map((step) => step.card));
[current, ...upcoming] = [current, ...upcoming].filter((card) => card && !passed.has(card.id));
show(current);
refill();
