// What every page has. Each page also works without scripts.

const isTyping = (event) => event.target.closest("input, textarea, select, [contenteditable]");

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[name=q]");
  if (event.key === "/" && box && !isTyping(event) && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

// A picture that the maker no longer serves gives way to the placeholder.
const dropBroken = (image) => image.matches?.(".picture img") && image.remove();
addEventListener("error", (event) => dropBroken(event.target), true);
for (const image of document.images) {
  if (image.complete && image.currentSrc) image.decode().catch(() => dropBroken(image));
}

const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent;
  time.textContent = localTime.format(new Date(time.dateTime));
}
