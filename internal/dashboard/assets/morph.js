// morph makes an element equal to a fresh one. It touches only what differs, so focus, scrolling and selected text survive.
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const { name } of [...old.attributes]) {
    // Whether details are open is the reader's choice.
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }

  const pairs = pair([...old.childNodes], [...fresh.childNodes]);
  const kept = new Set(pairs.map(([had]) => had));
  for (const child of [...old.childNodes]) {
    if (!kept.has(child)) child.remove();
  }
  let next = old.firstChild;
  for (const [had, wanted] of pairs) {
    if (had) morph(had, wanted);
    // Text makes way for an element, which would lose its scroll position if it moved.
    while (had instanceof Element && next && !(next instanceof Element)) next = next.nextSibling;
    if (had && had === next) next = next.nextSibling;
    else old.insertBefore(had ?? wanted, next);
  }
}

// pair finds each fresh node's old self: by id, or else as the next of its kind.
function pair(olds, freshes) {
  const key = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const unused = Map.groupBy(olds, key);
  return freshes.map((fresh) => [unused.get(key(fresh))?.shift(), fresh]);
}
