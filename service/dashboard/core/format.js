// Numbers, times and names as the page writes and reads them.

export const signed = (value, digits = 0) => (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(digits);
export const measure = (value, unit, digits = 1) =>
  value == null ? null : `${value.toFixed(digits).replace("-", "−")} ${unit}`;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const lastPart = (path) => path.split(/[\\/]/).at(-1);

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function when(text) {
  const date = new Date(text);
  const local = new Date(date - date.getTimezoneOffset() * 60_000).toISOString();
  return date.toDateString() === new Date().toDateString() ? local.slice(11, 19) : local.slice(0, 16).replace("T", " ");
}

/** A level as people type it, with a decimal point or comma, either minus sign, and perhaps its unit. */
export function decibels(text, lowest = -60, highest = 12) {
  const found = /^\s*([-−–+]?)\s*(\d+[.,]?\d*|[.,]\d+)\s*(db)?\s*$/i.exec(text);
  const value = found && Number(found[2].replace(",", ".")) * (["", "+"].includes(found[1]) ? 1 : -1);
  if (value === null || value < lowest || value > highest) {
    throw new Error(`Write a level from ${signed(lowest)} to ${signed(highest)} dB, like −3.5.`);
  }
  return value;
}
