// Who has signed in, how the node stands, and so what the page may offer.

import { Feed } from "./kit/state.js";

/** @type {Feed<{scopes: string[], name?: string, role?: string}>} */
export const session = new Feed("/session", 10);
/** @type {Feed<import("./shapes.js").Status>} */
export const status = new Feed("/v1/status", 2);
/** @type {Feed<{categories: {name: string, names: Record<string, string>}[], facts_allowed: boolean}>} */
export const roster = new Feed("/v1/members", 10);
/** @type {Feed<{unread: number}>} */
export const unread = new Feed("/v1/inbox", 5);

/** @param {string} scope */
export const may = (scope) => session.read()?.scopes.includes(scope) ?? false;

/** It is a lender's own node, and no follower. */
export const isOwnNode = () => !status.read()?.follows;

export const isRemoved = () => status.read()?.reason === "removed";

/** It is a lender's own node, and that lender is a member. */
export const isMember = () =>
  isOwnNode() && !isRemoved() && (status.read()?.lenders.some((lender) => lender.self) ?? false);

/** For what only a member's own node can do. @param {string} scope */
export const mayAct = (scope) => isMember() && may(scope);
