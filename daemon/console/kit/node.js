// Talking to the node. The secret goes in a header and is in no cookie, so another site cannot borrow it. Tabs
// hand it to each other, so it is in no storage that outlasts them.

import { redraw } from "./view.js";

/** @typedef {import("../shapes.js").Trouble} Trouble */
/** @typedef {Record<string, string | number | boolean | undefined>} Options */

export class Refusal extends Error {
  /** @param {Trouble} trouble */
  constructor(trouble) {
    super(trouble.message);
    this.trouble = trouble;
  }
}

/** @type {(error: unknown) => Trouble} */
export const troubleOf = (error) =>
  error instanceof Refusal ? error.trouble : { code: "internal", message: String(error) };

const tabs = new BroadcastChannel("session");
const secret = () => sessionStorage.getItem("secret");
export const isSignedIn = () => secret() !== null;

/** The secret that the node last turned away, which a sleeping tab may still offer. @type {string | null} */
let lapsed = null;

/** @param {string | null} value */
function keepSecret(value) {
  if (value === null) sessionStorage.removeItem("secret");
  else sessionStorage.setItem("secret", value);
  redraw();
}

/** Reloading is what forgets every identifier that the page holds. */
function forgetAll() {
  keepSecret(null);
  location.reload();
}

tabs.addEventListener("message", ({ data }) => {
  if (data.wanted && isSignedIn()) tabs.postMessage({ secret: secret() });
  if (data.secret && data.secret !== lapsed && !isSignedIn()) keepSecret(data.secret);
  if (data.ended && data.ended === secret()) forgetAll();
});

export const askOtherTabs = () => tabs.postMessage({ wanted: true });

function lapse() {
  lapsed = secret() ?? lapsed;
  keepSecret(null);
  askOtherTabs();
}

/** @param {string} code From the link that `soden console` prints. */
export async function signIn(code) {
  const { token } = await post("/sign-in", { code });
  keepSecret(token);
  tabs.postMessage({ secret: token });
}

export async function signOut() {
  const ended = secret();
  await post("/sign-out", {}).catch(() => {});
  tabs.postMessage({ ended });
  forgetAll();
}

let uploads = 0;
addEventListener("beforeunload", (event) => uploads > 0 && isSignedIn() && event.preventDefault());

/**
 * Unlike `fetch`, XMLHttpRequest says how much of a file has gone.
 * @param {string} path
 * @param {Blob | string | null} body
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<any>}
 */
function send(path, body, onProgress) {
  const shown = secret();
  const request = new XMLHttpRequest();
  request.open(body === null ? "GET" : "POST", path);
  request.setRequestHeader("Authorization", `Bearer ${shown}`);
  if (onProgress)
    request.upload.addEventListener("progress", ({ loaded, total }) => onProgress(loaded / total));
  return new Promise((resolve, reject) => {
    request.addEventListener("loadend", () => {
      const lost = body instanceof Blob ? "upload_failed" : body === null ? "unreachable" : "interrupted";
      if (request.status === 0) return reject(new Refusal({ code: lost, message: "" }));
      const isJson = request.getResponseHeader("Content-Type")?.startsWith("application/json");
      const reply = isJson ? JSON.parse(request.responseText) : request.responseText;
      if (request.status === 401 && path !== "/sign-in" && shown === secret()) lapse();
      return reply.error ? reject(new Refusal(reply.error)) : resolve(reply);
    });
    request.send(body);
  });
}

// Each throws Refusal.

/** @type {(path: string) => Promise<any>} */
export const get = (path) => send(path, null);

/** @type {(path: string, body?: object) => Promise<any>} */
export const post = (path, body = {}) => send(path, JSON.stringify(body));

/**
 * @param {string} path
 * @param {Blob} file
 * @param {string[][]} query
 * @param {(share: number) => void} onProgress
 */
export function upload(path, file, query, onProgress) {
  ++uploads;
  return send(`${path}?${new URLSearchParams(query)}`, file, onProgress).finally(() => --uploads);
}

/** As pairs of a query, without those that are off or empty. @param {Options} options */
export const pairsOf = (options) =>
  Object.entries(options)
    .filter(([, value]) => value)
    .map(([name, value]) => [name, String(value)]);

/** @type {(name: string, type: string, ...parts: BlobPart[]) => void} */
export function download(name, type, ...parts) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The byte-order mark is what makes Excel read Vietnamese as UTF-8. @type {(name: string, csv: string) => void} */
export const downloadCsv = (name, csv) => download(name, "text/csv", "\uFEFF", csv);
