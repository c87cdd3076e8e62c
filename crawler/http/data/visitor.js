// The hands and eyes of crawler/http/tab.py inside a page.
() => {
  const CONTROLS = "a, button, input[type=button], input[type=submit], summary, [role=button], [role=tab], [onclick], " +
    "[class*=load-more], [class*=loadmore], [class*=load_more]";
  const TYPED_OR_TICKED = "input:not([type=hidden], [type=button], [type=submit], [type=radio]), textarea";
  const DIALOG = "dialog, [role=dialog], [class*=modal]:not(body, html)";
  const controls = [];
  const saved = [];
  const links = new Map();
  let frozen = null;
  let pressed = null;

  const labelOf = (node) =>
    (node.textContent.trim() || node.value || node.title || node.ariaLabel || "").replace(/\s+/g, " ");
  const isLink = (node) => !/^(#|javascript:|$)/.test(node.closest("a")?.getAttribute("href") ?? "");
  const texts = () => all("h1, p").map((node) => node.textContent);

  // Web components keep their content in shadow trees, which selectors and copies pass over.
  const elements = (root = document) =>
    [...root.querySelectorAll("*")].flatMap((node) => (node.shadowRoot ? [node, ...elements(node.shadowRoot)] : node));
  const all = (selector) => elements().filter((node) => node.matches(selector));
  // Any element may be made a button. One that holds a link or a button only listens on their behalf.
  const listens = (node) =>
    (node.onclick || node.cadscoutListens || node.matches(".btn, .button")) && !node.querySelector("a, button");
  const menuBeside = (node) =>
    [node.parentElement, node.parentElement?.parentElement].map((box) => box?.querySelector("select")).find(Boolean);
  const inert = document.implementation.createHTMLDocument();
  const copy = (node) => {
    const twin = inert.importNode(node, node.localName === "template");
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) twin.append(copy(child));
    return twin;
  };

  // A script saves a file by making a link to it and clicking that.
  const click = HTMLAnchorElement.prototype.click;
  HTMLAnchorElement.prototype.click = function () {
    if (this.hasAttribute("download")) saved.push(this.href);
    else click.call(this);
  };

  return {
    // What can be pressed now. A control keeps its number for as long as it stays in the page.
    controls: () =>
      elements()
        .filter((node) => node.matches(CONTROLS) || listens(node))
        .filter((node) => !isLink(node) && !node.disabled && node.getClientRects().length)
        .map((node) => ({
          number: controls.includes(node) ? controls.indexOf(node) : controls.push(node) - 1,
          label: labelOf(node).slice(0, 200),
          names: `${node.id} ${node.getAttribute("class") ?? ""}`,
          in_pager: Boolean(node.closest("[class*=pagin], [class*=pager], [class*=paging]")),
          sends_form: Boolean(node.form) && node.type === "submit",
          in_form: Boolean(node.closest(`form, ${DIALOG}`)?.querySelector(TYPED_OR_TICKED)),
          dialog: node.closest(DIALOG)?.textContent.slice(0, 2000) ?? "",
          options: [...(menuBeside(node)?.options ?? [])].slice(0, 100).map((option) => option.label),
        })),

    // `option` is the entry to choose first in the menu beside the control, or null.
    press(number, opensPanel, option) {
      const menu = option === null ? null : menuBeside(controls[number]);
      if (menu) {
        menu.selectedIndex = option;
        menu.dispatchEvent(new Event("change", { bubbles: true }));
      }
      const label = menu?.options[option]?.label ?? labelOf(controls[number]);
      const before = opensPanel && !frozen ? copy(document.documentElement) : null;
      pressed = opensPanel ? { label, before, texts: texts() } : null;
      controls[number].click();
    },

    // Passes over the whole page, since parts of it load only when they come into view.
    async scroll() {
      for (let step = 0; step <= 4; step++) {
        scrollTo(0, (document.documentElement.scrollHeight * step) / 4);
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      }
    },

    // Remembers the links, which a next page or another tab may replace, and says how many are new.
    // `opened` are the addresses to which the page has tried to send the browser.
    collect(opened) {
      const known = links.size;
      for (const href of [...opened, ...saved.splice(0)]) {
        const link = Object.assign(document.createElement("a"), { href, textContent: pressed?.label ?? "" });
        if (!links.has(href)) links.set(href, { html: link.outerHTML, heading: pressed?.label });
      }
      for (const link of all("a[href]")) {
        const href = link.getAttribute("href");
        if (!links.has(href)) links.set(href, { html: link.outerHTML, heading: pressed?.label });
      }
      // A tab of downloads may take the place of the description, which must stay.
      const now = new Set(pressed?.before ? texts() : []);
      if (pressed?.before && !pressed.texts.every((text) => now.has(text))) frozen = pressed.before;
      return links.size - known;
    },

    // The page as it is now, with the links that it has shown meanwhile.
    html() {
      const root = frozen ?? copy(document.documentElement);
      const shown = new Set([...root.querySelectorAll("a[href]")].map((link) => link.getAttribute("href")));
      const lists = new Map();
      for (const [href, { html, heading }] of links) {
        if (!shown.has(href)) lists.set(heading, `${lists.get(heading) ?? ""}<li>${html}</li>`);
      }
      const added = [...lists].map(([heading, items]) => {
        const title = Object.assign(document.createElement("h2"), { textContent: heading ?? "" });
        return `<section>${heading ? title.outerHTML : ""}<ul>${items}</ul></section>`;
      });
      const place = document.createComment("cadscout");
      (root.querySelector("main") ?? root.querySelector("body") ?? root).append(place);
      return `<!doctype html>${root.outerHTML.replace("<!--cadscout-->", () => added.join(""))}`;
    },
  };
}
