// Errors in words for people.

export function explain(error) {
  if (error.code === "stale_version") return `Nothing was done, because the reel changed first. ${error.message}`;
  return [error.message, error.hint].filter(Boolean).join(" ");
}
