// Turns keys and touches into presses of a game pad, which repeat while they are held.

import { element } from "./dom.js";
import type { Button } from "./shapes.js";

const KEYS: Record<string, Button> = {
  arrowleft: "left",
  arrowright: "right",
  arrowdown: "down",
  arrowup: "cw",
  x: "cw",
  z: "ccw",
  c: "hold",
  " ": "drop",
};

/** The milliseconds before a held button first repeats, and then between repeats. */
const REPEATS: Partial<Record<Button, [number, number]>> = {
  left: [170, 45],
  right: [170, 45],
  down: [35, 35],
};

/** Listens to the pad on the screen, and to the keys while `board` has the focus. */
export function listen(
  board: HTMLElement,
  press: (button: Button, isRepeat: boolean) => void,
): void {
  const timers = new Map<Button, number>();

  function release(button: Button): void {
    clearTimeout(timers.get(button));
  }

  function hold(button: Button, isRepeat = false): void {
    release(button);
    if (button === "left" || button === "right") release(button === "left" ? "right" : "left");
    press(button, isRepeat);
    const wait = REPEATS[button]?.[Number(isRepeat)];
    if (wait) timers.set(button, setTimeout(hold, wait, button, true));
  }

  board.addEventListener("keydown", (event) => {
    const button = KEYS[event.key.toLowerCase()];
    if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) hold(button);
  });
  board.addEventListener("keyup", (event) => {
    const button = KEYS[event.key.toLowerCase()];
    if (button) release(button);
  });
  board.addEventListener("blur", () => timers.forEach(clearTimeout));

  for (const key of element("pad").querySelectorAll("button")) {
    const button = key.value as Button;
    key.onpointerdown = () => hold(button);
    key.onpointerup = key.onpointerleave = key.onpointercancel = () => release(button);
    // The board keeps the focus, and a long touch opens no menu.
    key.onmousedown = key.oncontextmenu = (event: Event) => event.preventDefault();
    // A click with no pointer comes from the keyboard, or from a screen reader.
    key.onclick = (event) => {
      if (event.detail === 0) press(button, false);
    };
  }
}
