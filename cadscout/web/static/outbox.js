// Jobs for the server, sent one after another. Each stays in the browser's storage, and is tried again,
// until the server has answered it. The server takes a job only once, however often it arrives.

import { Refusal } from "./requests.js";

const PREFIX = "outbox:";
const RETRY_MS = 2000;
const SLOW_MS = 1500;
const ABANDONED_MS = 180_000; // Longer than a browser lets the timers of a hidden tab sleep.

export const newId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

export class Outbox {
  jobs = [];
  trouble = null; // Why the first job has not gone through, once that takes long enough to be worth telling.
  #key = PREFIX + newId();
  #isSending = false;

  // `send(job)` makes the request, `done(job, result, refusal)` takes its end, and `changed()` redraws.
  constructor(handlers) {
    this.handlers = handlers;
    addEventListener("pagehide", () => this.#store(0));
    addEventListener("beforeunload", (event) => this.trouble && event.preventDefault());
  }

  // Takes over what a closed or reloaded page has left unsent.
  start() {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && key !== this.#key)) {
      const { alive, jobs } = JSON.parse(localStorage.getItem(key));
      if (Date.now() - alive < ABANDONED_MS) continue;
      this.jobs.push(...jobs);
      this.#store();
      localStorage.removeItem(key);
    }
    this.#run();
  }

  add(job) {
    this.jobs.push(job);
    this.#store();
    this.handlers.changed();
    this.#run();
  }

  #store(alive = Date.now()) {
    if (this.jobs.length) localStorage.setItem(this.#key, JSON.stringify({ alive, jobs: this.jobs }));
    else localStorage.removeItem(this.#key);
  }

  #report(trouble) {
    this.trouble = trouble;
    this.#store();
    this.handlers.changed();
  }

  async #run() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.jobs.length) {
      const [job] = this.jobs;
      const slow = setTimeout(() => this.#report(this.trouble ?? "the server does not answer"), SLOW_MS);
      const end = await this.handlers.send(job).then((result) => ({ result }), (error) => ({ error }));
      clearTimeout(slow);
      if (end.error && !(end.error instanceof Refusal)) {
        this.#report(end.error.message);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.jobs.shift();
      this.#report(null);
      this.handlers.done(job, end.result, end.error);
    }
    this.#isSending = false;
  }
}
