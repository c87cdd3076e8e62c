// What the review page and the edit controls share: requests, and finding a product or a file.

const TIMEOUT_MS = 10_000;

// The server has understood the request and said no, so that sending it again is of no use.
export class Refusal extends Error {}

export async function request(path, body, timeout = TIMEOUT_MS) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...(body && post), signal: AbortSignal.timeout(timeout) }).catch((error) => {
    throw new Error(error.name === "TimeoutError" ? "the server does not answer" : "the server cannot be reached");
  });
  if (response.ok && !response.redirected) return response;
  if (response.redirected || response.status === 401) throw new Error("you are signed out; sign in again in another tab");
  const cause = (await response.json().catch(() => null))?.detail ?? `the server answered ${response.status}`;
  throw new ([400, 404, 413, 422].includes(response.status) ? Refusal : Error)(cause);
}

export const json = async (...args) => (await request(...args)).json();

export async function fragment(path, body) {
  const template = document.createElement("template");
  template.innerHTML = await (await request(path, body)).text();
  return document.importNode(template.content, true);
}

export const reviewerName = () => (localStorage.getItem("reviewer") ?? "").trim();
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const undoDecision = (id) =>
  json(`/api/review/decisions/${id}/undo?${new URLSearchParams({ reviewer: reviewerName() })}`, {});

// Resolves once the site has learned from the decision, or from its undoing.
export const lessonOf = (id) => json(`/api/review/decisions/${id}/effects`, null, 70_000);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Fills `picks` with what matches the field. An empty field matches nothing.
export async function find(field, picks, what, site) {
  const q = field.value;
  picks.replaceChildren();
  if (!q.trim()) return;
  const found = await fragment(`/review/${what}?${new URLSearchParams({ site, q })}`).catch((error) =>
    element("p", { className: "notice bad" }, `Cannot search: ${error.message}.`));
  if (q === field.value) picks.replaceChildren(found);
}

// The arrow keys go from a search field through its picks. True if the key was one of them.
export function stepThroughPicks(event, area) {
  const stops = [...area.querySelectorAll("input, .option")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && stops.length > 1) stops[stops.indexOf(event.target) + step]?.focus();
  return Boolean(step) && stops.length > 1;
}

// The second click of a double click would fall on whatever has taken the first one's place.
export function isSecondClick(event, shownAt) {
  return event.detail > 1 || (event.pointerType === "touch" && performance.now() - shownAt < 400);
}

document.querySelector(".site-picker")?.addEventListener("change", (event) => event.currentTarget.submit());
