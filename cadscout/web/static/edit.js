// The edit controls of a product's page, and the list of decisions. The page is loaded anew after a
// change, and then says what the site has learned from it.

import {
  Refusal, element, find, fragment, isSecondClick, json, lessonOf, reviewerName, stepThroughPicks, undoDecision,
} from "./requests.js";

const editor = document.querySelector("#editor");
const result = document.querySelector("#result");
const VERBS = { removed: "Removed", new: "Added", changed: "Changed" };
const MOST_LISTED = 50;
const FETCHING_MS = 120_000; // An edit may have to fetch a page or a file.
const productPage = (id) => `/products/${encodeURIComponent(id)}`;
let isBusy = false;

function tell(tone, ...content) {
  Object.assign(result, { hidden: false, className: `notice ${tone}` });
  result.replaceChildren(...content);
  result.scrollIntoView({ block: "nearest" });
}

// `work` gives what the next page is to say, and where that page is. On a failure all that was typed stays.
async function change(failure, work) {
  if (isBusy) return;
  isBusy = true;
  tell("", "Saving…");
  try {
    const { next = location.pathname + location.search, ...news } = await work();
    sessionStorage.editNews = JSON.stringify(news);
    location.assign(next);
  } catch (error) {
    tell("bad", `${failure}: ${error.message}.${error instanceof Refusal ? "" : " Try again."}`);
    isBusy = false;
  }
}

// A product that nobody has been told of leaves no page behind when it is removed.
async function pageAfter() {
  if (!editor) return undefined;
  const isThere = (await fetch(`/api${productPage(editor.dataset.product)}`)).ok;
  return isThere ? productPage(editor.dataset.product) : `/review/decisions?${new URLSearchParams({ site: editor.dataset.site })}`;
}

// `goTo(edited)` gives the id of the product to show afterwards, if that is another.
function edit(values, goTo) {
  const only = document.querySelector("[name=teach]")?.checked === false;
  change("Not saved", async () => {
    const body = { product: editor?.dataset.product, only, reviewer: reviewerName(), ...values };
    const edited = await json("/api/edits", body, FETCHING_MS);
    const decisions = edited.decisions.map((decision) => decision.id);
    const other = goTo?.(edited);
    const text = decisions.length ? "Saved." : "The log already says so.";
    return { text, decisions, canUndo: decisions.length > 0, next: other ? productPage(other) : await pageAfter() };
  });
}

function undo(decisions) {
  change("Not undone", async () => {
    const outcomes = [];
    for (const decision of decisions.toReversed()) outcomes.push(await undoDecision(decision));
    const stands = outcomes.find((outcome) => outcome.restored)?.restored;
    return { text: stands ? `Taken back. Decision ${stands.id} on the same matter stands.` : "Undone.", decisions, next: await pageAfter() };
  });
}

function effectLine({ id, name, status, fields }) {
  const values = ["name", "sku"].filter((field) => fields[field]).map((field) => `${fields[field].old ?? "none"} → ${fields[field].new ?? "none"}`);
  const details = values.join("; ") || Object.keys(fields).join(", ").replaceAll("_", " ");
  return element("li", {}, `${VERBS[status]}: `, element("a", { href: productPage(id) }, name), details && ` (${details})`);
}

async function tellNews({ text, decisions, canUndo, isFresh }) {
  const learned = element("span", {}, decisions.length ? "Looking at similar pages…" : "");
  const back = canUndo ? [element("button", { className: "button", onclick: () => undo(decisions) }, "Undo")] : [];
  tell("good", element("p", { className: "row" }, element("b", {}, text), learned, ...back));
  if (!decisions.length) return;
  const lesson = await lessonOf(decisions[0]).catch(() => null);
  const taught = lesson?.effects.filter((effect) => effect.taught) ?? [];
  learned.textContent = lesson ? lesson.summary || "No other product changed." : "";
  if (taught.some((effect) => effect.status === "removed")) result.className = "notice warn";
  const more = taught.length > MOST_LISTED ? [element("li", {}, element("a", { href: "/changes" }, "All changes"))] : [];
  if (taught.length) result.append(element("ul", {}, ...taught.slice(0, MOST_LISTED).map(effectLine), ...more));
  // Settling may have given this very product its files or its type.
  if (!isFresh && lesson?.effects.some((effect) => effect.id === editor?.dataset.product) && !editor.hasChildNodes() && !isBusy) {
    sessionStorage.editNews = JSON.stringify({ text, decisions, canUndo, isFresh: true });
    location.reload();
  }
}

async function toggleEditor(button) {
  const isOpen = editor.hasChildNodes();
  try {
    editor.replaceChildren(...(isOpen ? [] : [await fragment(`${productPage(editor.dataset.product)}/edit`)]));
  } catch (error) {
    return tell("bad", `Cannot edit: ${error.message}.`);
  }
  button.ariaExpanded = String(!isOpen);
  (editor.querySelector("input") ?? button).focus();
}

function changedFields(form) {
  const wasSelected = (field) => field.querySelector("[selected]").value;
  const changed = [...form.querySelectorAll("input:not([type=checkbox]), textarea, select")]
    .filter((field) => field.value !== (field.matches("select") ? wasSelected(field) : field.defaultValue));
  return Object.fromEntries(changed.map(({ name, value }) => [name, name === "images" ? value.split("\n") : value]));
}

// Whatever else is done in the editor saves its changed fields too, so that no typing is lost.
const typed = () => changedFields(editor.querySelector("#fields"));

function pick(picker, value) {
  if (picker.id === "add") return edit({ ...typed(), add_files: [value] });
  if (Object.keys(typed()).length) return tell("warn", "Save or cancel the changed fields first.");
  if (picker.id === "merge") edit({ merge_into: value }, () => value);
  else edit({ product: value, move_files: [picker.dataset.file] });
}

function actOnFile(button) {
  const row = button.closest("li");
  if (button.dataset.act === "unlink") return edit({ ...typed(), remove_files: [row.dataset.file] });
  const picker = editor.querySelector("#move");
  picker.hidden = false;
  picker.dataset.file = row.dataset.file;
  picker.querySelector("b").textContent = row.querySelector("span").textContent;
  picker.querySelector("input").focus();
}

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || isSecondClick(event, 0)) return;
  if (button.id === "edit") toggleEditor(button);
  else if (button.id === "restore") edit({ is_product: true });
  else if (button.id === "not-product") edit({ is_product: false });
  else if (button.dataset.undo) undo([Number(button.dataset.undo)]);
  else if (button.dataset.act) actOnFile(button);
  else if (button.matches(".picker .option")) pick(button.closest(".picker"), button.dataset.value);
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (!["fields", "add-page"].includes(form.id)) return;
  event.preventDefault();
  if (form.id === "add-page") edit({ product: form.product.value, is_product: true }, (edited) => edited.decisions[0]?.product);
  else if (Object.keys(typed()).length) edit(typed());
  else form.reset();
});

editor?.addEventListener("reset", () => toggleEditor(document.querySelector("#edit")));
editor?.addEventListener("input", async ({ target }) => {
  const picker = target.closest(".picker");
  if (!picker) return;
  await find(target, picker.querySelector(".picks"), picker.dataset.finds, editor.dataset.site);
  picker.querySelector(`[data-value="${CSS.escape(editor.dataset.product)}"]`)?.remove();
});
editor?.addEventListener("keydown", (event) => {
  const picker = event.target.closest(".picker");
  if (picker && stepThroughPicks(event, picker)) event.preventDefault();
});
addEventListener("pageshow", () => (isBusy = false));

if (sessionStorage.editNews) {
  tellNews(JSON.parse(sessionStorage.editNews));
  delete sessionStorage.editNews;
}
