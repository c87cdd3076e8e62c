// Sends the request that a form of the API's reference describes, and shows the answer.

function addressOf(form) {
  let path = form.dataset.path;
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (path.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value) query.append(name, value);
  }
  return query.size ? `${path}?${query}` : path;
}

async function describe(response) {
  const isJson = response.headers.get("content-type") === "application/json";
  const body = isJson ? JSON.stringify(await response.json(), null, 2) : `${(await response.blob()).size} bytes`;
  return `${response.status} ${response.statusText}\n\n${body}`;
}

document.querySelector(".reference").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const [method, address] = [form.dataset.method, addressOf(form)];
  const body = form.querySelector("textarea")?.value;
  const answer = await fetch(address, { method, body, headers: { "Content-Type": "application/json" } })
    .then(describe)
    .catch(() => "The server does not answer.");
  Object.assign(form.querySelector("pre"), { hidden: false, textContent: `${method} ${address}\n${answer}` });
});
