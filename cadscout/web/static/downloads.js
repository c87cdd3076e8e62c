// A download shows its progress in its row. A failure stays there, with a button to try again.

const POLL_MILLISECONDS = 400;
const running = new Map();

const amount = (bytes) => (bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

function show(note, text, received, expected) {
  const bar = note.querySelector("progress");
  note.querySelector("span").textContent = text;
  bar.hidden = received === undefined;
  if (expected) bar.value = received / expected;
  else bar.removeAttribute("value");
}

// The server first fetches the file from the maker and checks it. Only it knows how far that has come.
async function watch(ticket, note, isWaiting) {
  const began = Date.now();
  while (isWaiting()) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const { received, expected } = await fetch(`/api/downloads/${ticket}`).then((answer) => answer.json()).catch(() => ({}));
    if (!isWaiting()) return;
    const seconds = Math.round((Date.now() - began) / 1000);
    const sizes = expected ? `${amount(received)} of ${amount(expected)}` : amount(received);
    show(note, received ? `Fetching from the maker: ${sizes}` : `Waiting for the maker: ${seconds} s`, received ?? 0, received && expected);
  }
}

async function receive(answer, note) {
  const expected = Number(answer.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      received += chunk.length;
      show(note, `Receiving: ${amount(received)}`, received, expected);
      controller.enqueue(chunk);
    },
  });
  return new Response(answer.body.pipeThrough(counter)).blob();
}

function save(content, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function download(button, note, signal) {
  const ticket = crypto.getRandomValues(new Uint32Array(4)).join("");
  let isWaiting = true;
  show(note, "Asking the maker…", 0);
  watch(ticket, note, () => isWaiting);
  const answer = await fetch(`/api${button.pathname}?ticket=${ticket}`, { signal }).finally(() => (isWaiting = false));
  if (!answer.ok) {
    const { detail } = await answer.json().catch(() => ({}));
    throw new Error(detail ?? `the server answers ${answer.status}`);
  }
  const name = decodeURIComponent(answer.headers.get("Content-Disposition").split("UTF-8''")[1]);
  save(await receive(answer, note), name);
  show(note, `Saved ${name}`);
}

for (const button of document.querySelectorAll("a.download")) {
  const label = button.textContent;
  const name = (text) => {
    button.textContent = text;
    button.ariaLabel = `${text}: ${button.dataset.name}`;
  };
  button.addEventListener("click", async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (running.has(button)) return running.get(button).abort();
    const note = button.closest(".offer").querySelector(".transfer");
    const controller = new AbortController();
    running.set(button, controller);
    note.hidden = false;
    note.classList.remove("failed");
    name("Cancel");
    try {
      await download(button, note, controller.signal);
      name(label);
    } catch (error) {
      const cause = error instanceof TypeError ? "the connection to this server was lost" : error.message;
      const isCancelled = controller.signal.aborted;
      show(note, isCancelled ? "Cancelled" : `${cause[0].toUpperCase()}${cause.slice(1)}`);
      note.classList.toggle("failed", !isCancelled);
      name(isCancelled ? label : "Try again");
    } finally {
      running.delete(button);
    }
  });
}
