// A value that components follow.

import { useLayoutEffect, useState } from "./html.js";

export class Store {
  #listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const listener of [...this.#listeners]) listener(value);
  }

  /** Returns the function that ends the subscription. */
  follow(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useStore(store) {
  const [, redraw] = useState();
  const drawn = store.value;
  useLayoutEffect(() => {
    if (store.value !== drawn) redraw({});
    return store.follow(() => redraw({}));
  }, [store]);
  return drawn;
}
