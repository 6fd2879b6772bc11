// Small helpers for the document. Text only ever enters it as text nodes.

export function find<T extends Element>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
  return found;
}

export const element = (id: string) => find(id, HTMLElement);
export const button = (id: string) => find(id, HTMLButtonElement);

export function field(form: HTMLFormElement, name: string): HTMLInputElement | HTMLSelectElement {
  const found = form.elements.namedItem(name);
  if (found instanceof HTMLInputElement || found instanceof HTMLSelectElement) return found;
  throw new Error(`the form has no field called ${name}`);
}

/** Shows or hides a field with its label. */
export function showField(control: HTMLElement, isShown: boolean): void {
  control.closest("label")?.toggleAttribute("hidden", !isShown);
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const nextFrame = () => new Promise<number>(requestAnimationFrame);

export const whole = (value: number) => Math.round(value).toLocaleString("en");
export const counted = (count: number, noun: string) =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Three significant digits, or every digit before the point. */
export const figure = (value: number) =>
  Math.abs(value) >= 100 ? whole(value) : String(Number(value.toPrecision(3)));

export const compact = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;
