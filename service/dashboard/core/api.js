// The service's tools and files.

const API = "/api/page/v1";

if (location.hash.startsWith("#key=")) {
  localStorage.setItem("key", location.hash.slice("#key=".length));
  history.replaceState(null, "", "/");
}
const key = localStorage.getItem("key") ?? "";

export const hasKey = Boolean(key);

/** The address of a route. `withQuery` adds to it. */
export const address = (...parts) => `${API}/${parts.map(encodeURIComponent).join("/")}?key=${key}`;
export const withQuery = (url, query) => `${url}&${new URLSearchParams(query)}`;

/** The response. A refusal is thrown as an error that has the service's `code`, `field`, `hint` and `faults`. */
export async function request(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "Hitpoint-Page": key, ...options.headers } }).catch((error) => {
    if (error.name === "AbortError") throw error;
    const cause = { code: "connection_failed", hint: "Run `hitpoint dashboard` again." };
    throw Object.assign(new Error("The service does not answer."), cause);
  });
  if (!response.ok) throw Object.assign(new Error(), (await response.json()).error);
  return response;
}

export const readJson = async (parts, query = {}) => (await request(withQuery(address(...parts), query))).json();

/** Calls a tool. A job answers as soon as it is queued; `finish` in jobs.js waits for its end. */
export async function call(tool, given = {}) {
  return (await request(`${API}/tools/${tool}`, { method: "POST", body: JSON.stringify(given) })).json();
}
