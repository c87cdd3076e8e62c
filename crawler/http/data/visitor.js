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
  const texts = () => [...document.querySelectorAll("h1, p")].map((node) => node.textContent);

  // A script saves a file by making a link to it and clicking that.
  const click = HTMLAnchorElement.prototype.click;
  HTMLAnchorElement.prototype.click = function () {
    if (this.hasAttribute("download")) saved.push(this.href);
    else click.call(this);
  };

  return {
    // What can be pressed now. A control keeps its number for as long as it stays in the page.
    controls: () =>
      [...document.querySelectorAll(CONTROLS)]
        .filter((node) => !isLink(node) && !node.disabled && node.getClientRects().length)
        .map((node) => ({
          number: controls.includes(node) ? controls.indexOf(node) : controls.push(node) - 1,
          label: labelOf(node).slice(0, 200),
          names: `${node.id} ${node.getAttribute("class") ?? ""}`,
          in_pager: Boolean(node.closest("[class*=pagin], [class*=pager], [class*=paging]")),
          sends_form: Boolean(node.form) && node.type === "submit",
          in_form: Boolean(node.closest(`form, ${DIALOG}`)?.querySelector(TYPED_OR_TICKED)),
          dialog: node.closest(DIALOG)?.textContent.slice(0, 2000) ?? "",
        })),

    press(number, opensPanel) {
      const before = opensPanel && !frozen ? document.documentElement.cloneNode(true) : null;
      pressed = opensPanel ? { label: labelOf(controls[number]), before, texts: texts() } : null;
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
      for (const link of document.querySelectorAll("a[href]")) {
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
      const root = frozen ?? document.documentElement.cloneNode(true);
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
