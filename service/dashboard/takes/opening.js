// The open take. The service keeps it, so that every tab, the command line and agents mean the same one.

import { inTurn } from "../core/actions.js";
import { address, call } from "../core/api.js";
import { useLayoutEffect, useMemo } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { Store, useStore } from "../core/store.js";

export const soundOf = (takeId) => address("takes", takeId, "sound");

/** The user's choices, on their way to the service. Of several quick ones, only the last need arrive. */
class Choices extends Store {
  count = 0;
  #sending = null;

  constructor() {
    super(null);
  }

  choose(takeId) {
    this.count++;
    this.set(takeId);
    return (this.#sending ??= this.#send());
  }

  async #send() {
    let sent;
    try {
      while (sent !== this.value) await inTurn(() => call("open_take", { take_id: (sent = this.value) }));
    } finally {
      this.#sending = null;
      this.set(null);
    }
  }
}

/**
 * `takeId` is the take to show: null if none is open, and undefined until that is known. `now()` is the same at the
 * moment of the call. `stays()` gives a test of whether the user is still here, and has chosen nothing since.
 */
export function useOpenTake() {
  const { data, error, latest } = useTool(["state"], "get_open_take");
  const choices = useMemo(() => new Choices(), []);
  useLayoutEffect(() => () => choices.count++, []);
  const now = () => choices.value ?? latest()?.take_id;
  function stays() {
    const [takeId, count] = [now(), choices.count];
    return () => takeId === now() && count === choices.count;
  }
  const takeId = useStore(choices) ?? data?.take_id;
  return { takeId, hiddenBy: data?.hidden_by, error, now, stays, open: (id) => choices.choose(id) };
}
