// The replies that several screens read. daemon/http/openapi.json says what each field means.

/** @typedef {{code: string, arguments: (string | number | Coded)[]}} Coded */
/** @typedef {{code: string, message: string, coded_message?: Coded, file?: Report}} Trouble */
/** @typedef {{warnings?: string[], coded_warnings?: Coded[]}} Warned */
/** @typedef {Record<string, string>} Person */
/** @typedef {{lender: string, why: string}} Unasked */
/** @typedef {{from: number, to: number | null}} Band */

/**
 * @typedef {{name: string, fingerprint: string, address: string, self: boolean, listings: number, lag: number,
 *   connected: boolean, in_touch: boolean, stale: boolean, partial: boolean, muted: boolean,
 *   age_seconds: number | null}} Lender
 * @typedef {Warned & {proposal: string, action: string, name: string, fingerprint: string, address: string,
 *   proposers: string[], approvers: string[], needed: number, accepted?: boolean,
 *   category?: {rank: number, protective: boolean, names: Record<string, string>}}} Proposal
 * @typedef {Warned & {name: string, fingerprint: string, consortium: string, ready: boolean, reason?: string,
 *   listings: number, lenders: Lender[], categories: string[], proposals: Proposal[], open_disputes: number,
 *   follows?: string, followers: {name: string, fingerprint: string, connected: boolean}[],
 *   signals: {on: boolean}}} Status
 */

/**
 * @typedef {{kind: string, lender: string, category: string, listed: string, expires: string, disputed: boolean,
 *   same_person?: boolean, shared?: boolean, surge?: boolean, allowed_until?: string, protective?: boolean,
 *   settled?: string, amount?: Band, days_past_due?: Band}} Match
 * @typedef {{applied: {lenders: number, hour: number, day: number, week: number}, borrowing: number,
 *   unasked: Unasked[]}} Signals
 * @typedef {{verdict: string, decision: string, score: number, risk?: number, reasons: string[],
 *   coded_reasons?: Coded[], matches: Match[], stale: string[], unasked: Unasked[], signals?: Signals,
 *   check_id?: string}} Answer
 * @typedef {Answer & {check_id: string, reference: string, time: string, by: string, kinds: string[],
 *   policy: {id: string, text?: string}}} RecordedCheck
 */

/**
 * @typedef {{header: string, read_as: string}} FileColumn
 * @typedef {{rows: number, rejected: number, repairs: number, columns: FileColumn[],
 *   rejected_rows: {line: number, reason: string, coded_reason: Coded}[], rejects?: {csv: string},
 *   left_off: {cause: string, coded_cause: Coded, rows: number, cells: number, first_line: number}[]}} Report
 * @typedef {{name: string, options: {name: string, value: string}[], columns: FileColumn[], max_growth: string,
 *   max_removal: string, max_rejected: string, every_seconds: number | null, last_import: string | null,
 *   overdue: boolean, listings: number}} Source
 */

/**
 * @typedef {{id: string, kind: string, reason: string, expires: string, expired: boolean, by: string}} Allowance
 * @typedef {{id: string, direction: "received" | "sent", lender: string, state: string, kinds: string[],
 *   reason: string, reply: string, coded_reply?: Coded, listings: number, opened: string,
 *   closed: string | null}} Dispute
 * @typedef {{cursor: number, time: string, type: string, lender: string, reference: string, kind: string,
 *   category: string} & Record<string, any>} Event
 * @typedef {{seq: number, time: string, actor: string, action: string, details: Record<string, unknown>,
 *   erased?: boolean}} AuditRecord
 */

export {};
