// The one place where the page says that something went wrong.

import { button, element } from "./dom.js";
import { Cancelled } from "./remote.js";

export function report(error: unknown): void {
  if (error instanceof Cancelled) return;
  element("problem").hidden = false;
  element("message").textContent = error instanceof Error ? error.message : String(error);
}

export function dismiss(): void {
  element("problem").hidden = true;
}

/** Makes an event handler that clears the last problem, and reports its own. */
export function action<A extends unknown[]>(work: (...args: A) => unknown) {
  return async (...args: A): Promise<void> => {
    dismiss();
    try {
      await work(...args);
    } catch (error) {
      report(error);
    }
  };
}

button("dismiss").onclick = dismiss;
