// Errors, warnings and notes in words for people. The service words them for agents too.

import { TOOL_NAMES } from "../titles.js";

const MOST_FAULTS = 3;
const FOR_AGENTS = new Set([...TOOL_NAMES, "idempotency_key", "base_version", "dry_run", "wait_s", "faults"]);
const HANDED_OVER = /^(asset|source|session|plan|job|proposal|(\w+_)?(picture|cut))_id$/;
/** The page has its own way to do what these say. */
const REWORDED = [
  [/, with a new `idempotency_key` if it had one/g, ""],
  [/`undo`/g, "Undo"],
  [/`redo`/g, "Redo"],
  [/`spot_picture`, or with /g, ""],
  [/(^|\s)\/(cues|ops|reels|sheet)\/\S*: /g, "$1"],
  [/(^|\s)\/cues\/(\d+)(?![\w/])/g, (_, space, index) => `${space}cue number ${Number(index) + 1}`],
];

const isForAgents = (sentence) =>
  [...sentence.matchAll(/`(\w+)[^`]*`/g)].some(([, word]) => FOR_AGENTS.has(word) || HANDED_OVER.test(word));

/** The text without its sentences about tools and their arguments. */
export function forPeople(text) {
  const reworded = REWORDED.reduce((so, [pattern, words]) => so.replace(pattern, words), text ?? "");
  return reworded.split(/(?<=[.?!]) /).filter((sentence) => !isForAgents(sentence)).join(" ");
}

/** A warning is never lost: one that speaks only of tools is shown as it is. */
export const warningOf = ({ text }) => forPeople(text) || text;

/** What went wrong, which is never empty. */
export const causeOf = ({ message }) => forPeople(message) || "The service refused the request.";

/** One line for a thrown error, or for a job's. */
export function explain(error) {
  if (error.code === "stale_version") return `Nothing was done, because the reel changed first. ${causeOf(error)}`;
  if (error.trouble) return `${causeOf({ message: error.trouble })} ${forPeople(error.hint)}`.trim();
  const faults = error.faults ?? [error];
  const more = faults.length > MOST_FAULTS && `There are ${faults.length} faults in all.`;
  return [...faults.slice(0, MOST_FAULTS).map(causeOf), more, forPeople(error.hint)].filter(Boolean).join(" ");
}
