// Keeps a page up to date. It changes only the nodes that differ, so the reader's scroll, focus, selection and typing stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old === document.activeElement && old.matches("select")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

// Nodes of one kind take each other's place, in their order.
const kindOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.classList?.[0] ?? ""} ${node.nodeName === "OPTION" ? node.value : ""}`;

function morphChildren(old, fresh) {
  const spare = Map.groupBy(old.childNodes, kindOf);
  // Spaces between elements are never matched, as that would pull elements out of order.
  const isSpace = (node) => node.nodeType === Node.TEXT_NODE && !node.data.trim();
  for (const [kind, nodes] of spare) spare.set(kind, nodes.filter((node) => !isSpace(node)));
  const wanted = [...fresh.childNodes].map((node) => {
    const twin = isSpace(node) ? null : spare.get(kindOf(node))?.shift();
    if (twin) morph(twin, node);
    return twin ?? node;
  });
  const kept = new Set(wanted);
  for (const node of [...old.childNodes]) if (!kept.has(node)) node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}

async function update() {
  const began = performance.now();
  let isLive = true;
  try {
    const reply = document.hidden ? null : await fetch(location.href);
    if (reply?.redirected) return location.replace(reply.url);
    if (reply?.ok) {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      morph(document.querySelector("main"), page.querySelector("main"));
      isLive = page.querySelector("script[data-live]") !== null;
    }
  } catch {
    // The server has stopped, and may be started again.
  }
  // A large run's page must leave the machine to the run.
  if (isLive) setTimeout(update, Math.max(2000, 4 * (performance.now() - began)));
}

setTimeout(update, 2000);
