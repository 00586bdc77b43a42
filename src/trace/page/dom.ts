// Strings become text nodes here and nowhere else does the page add content, so data can never be markup.

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function byId<Found extends HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** SVG has no ellipsis of its own. A wide character counts twice. */
export function shorten(text: string, columns: number): string {
  let kept = '';
  let used = 0;
  for (const character of text) {
    used += character > '\u2e7f' ? 2 : 1;
    if (used > columns) return `${kept}…`;
    kept += character;
  }
  return kept;
}
