// The drop zone, and the links that open the viewer.
{
  const zone = document.querySelector("form.drop");
  if (zone) {
    const input = zone.elements.file;
    const status = zone.querySelector("[aria-live]");
    const invitation = status.textContent;
    const send = () => {
      if (!input.files.length) return;
      status.textContent = `looking at ${input.files[0].name} …`;
      zone.submit();
    };
    input.classList.add("unseen");
    zone.querySelector("button").hidden = true;
    input.addEventListener("change", send);
    addEventListener("pageshow", () => {
      zone.reset();
      status.textContent = invitation;
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        zone.classList.toggle("over", type === "dragover");
        if (type === "drop") {
          input.files = event.dataTransfer.files;
          send();
        }
      });
    }
  }

  addEventListener("click", async (event) => {
    const link = event.target.closest?.("[data-mesh]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    (await import("./viewer.js")).show(link.dataset.mesh, link.dataset.title);
  });
}
