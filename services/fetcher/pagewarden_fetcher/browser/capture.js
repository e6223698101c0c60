// Writes the page as a reader sees it: open shadow roots in place, and geometry on elements with text of their own.
// It runs in an isolated world, where the page cannot have replaced what it calls. Gives null past the size limit.
(boxAttribute, limit) => {
  const VOID = new Set("area base br col embed hr img input link meta param source track wbr".split(" "));
  const RAW = new Set(["script", "style"]);
  const EMPTIED = new Set(["noscript", "iframe", "noembed", "noframes"]); // fallbacks that a browser does not show
  const BOXLESS = new Set(["head", "script", "style", "template", "noscript", "meta", "link", "option", "optgroup"]);
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const escaped = (text, special) => text.replace(special, (character) => ESCAPES[character]);

  // A form's fields shadow its properties: with <input name="attributes">, form.attributes is that input.
  const getter = (type, name) => {
    const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
    return (node) => get.call(node);
  };
  const firstChild = getter(Node, "firstChild");
  const nextSibling = getter(Node, "nextSibling");
  const attributesOf = getter(Element, "attributes");
  const nameOf = getter(Element, "localName");

  // Walking costs much less than a NodeList for each element.
  const childNodes = (parent) => {
    const nodes = [];
    for (let node = firstChild(parent); node; node = nextSibling(node)) nodes.push(node);
    return nodes;
  };
  const childrenOf = (element) => {
    if (element instanceof HTMLTemplateElement) return childNodes(element.content);
    if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
    const own = childNodes(element);
    if (!(element.shadowRoot instanceof ShadowRoot)) return own;
    return [...childNodes(element.shadowRoot), ...own.filter((node) => node instanceof HTMLScriptElement)];
  };

  const range = document.createRange();
  const { scrollX, scrollY } = window;
  const boxOf = (element, style, text, struck) => {
    const isBoxless = style.display === "contents";
    if (style.visibility !== "visible" || !(isBoxless || element.checkVisibility())) return "hidden";
    if (isBoxless) range.selectNode(text);
    const { x, y, width, height } = (isBoxless ? range : element).getBoundingClientRect();
    const numbers = [x + scrollX, y + scrollY, width, height, parseFloat(style.fontSize)].map(Math.round);
    return numbers.join(" ") + (struck ? " struck" : "");
  };

  // Attribute nodes are slow to make, but only they find a name that a script has set in capitals.
  const { getAttributeNames, getAttribute } = Element.prototype;
  const valueOf = (element, key) =>
    getAttribute.call(element, key) ?? [...attributesOf(element)].find(({ name }) => name === key).value;

  const openingTag = (element, name, box) => {
    const attributes = new Map();
    for (const key of getAttributeNames.call(element)) attributes.set(key, valueOf(element, key));
    const flag = (key, on) => (on ? attributes.set(key, "") : attributes.delete(key));
    // A step or a script changes these without changing the markup.
    if (element instanceof HTMLOptionElement) flag("selected", element.selected);
    if (element instanceof HTMLInputElement) flag("checked", element.checked);
    for (const key of attributes.keys()) if (key.toLowerCase() === boxAttribute) attributes.delete(key);
    if (box) attributes.set(boxAttribute, box);
    let tag = `<${name}`;
    attributes.forEach((value, key) => (tag += ` ${key}="${escaped(value, /[&<>"]/g)}"`));
    return `${tag}>`;
  };

  const parts = ["<!doctype html>"];
  let size = 0;
  const write = (text) => {
    parts.push(text);
    size += text.length;
  };
  const stack = [{ node: document.documentElement }];
  while (stack.length && size <= limit) {
    let { node, end, raw, hidden, struck, boxless } = stack.pop();
    if (end) write(end);
    else if (node instanceof Text) write(raw ? node.data.replace(/<\/(?=script|style)/gi, "<\\/") : escaped(node.data, /[&<>]/g));
    else if (node instanceof Element) {
      const name = nameOf(node);
      const children = EMPTIED.has(name) ? [] : childrenOf(node);
      const text = children.find((child) => child instanceof Text && /\S/.test(child.data));
      let box = null;
      boxless ||= BOXLESS.has(name);
      if (hidden && !boxless) box = text && "hidden";
      else if (!boxless) {
        const style = getComputedStyle(node);
        hidden = style.display === "none";
        struck ||= style.textDecorationLine.includes("line-through");
        box = hidden ? "hidden" : text && boxOf(node, style, text, struck);
      }
      write(openingTag(node, name, box));
      if (!VOID.has(name)) stack.push({ end: `</${name}>` });
      raw = RAW.has(name) && node instanceof HTMLElement;
      for (const child of children.reverse()) stack.push({ node: child, raw, hidden, struck, boxless });
    }
  }
  return size > limit ? null : { url: location.href, markup: parts.join("").toWellFormed() };
}
