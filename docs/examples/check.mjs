#!/usr/bin/env node
// Prints soden's decision on a phone number. Usage: SODEN_URL=... SODEN_TOKEN=... check.mjs PHONE

/**
 * @param {Record<string, string>} person
 * @returns {Promise<{decision: string, reasons: string[]}>}
 */
async function decide(person) {
  try {
    const reply = await fetch(`${process.env.SODEN_URL}/v1/check`, {
      method: "POST",
      headers: { Authorization: `Bearer ${process.env.SODEN_TOKEN}` },
      body: JSON.stringify(person),
      signal: AbortSignal.timeout(2000),
    });
    const answer = await reply.json();
    return reply.ok ? answer : { decision: "review", reasons: [answer.error.message] };
  } catch (failure) {
    // No answer is never a reason to allow.
    return { decision: "review", reasons: [String(failure)] };
  }
}

const { decision, reasons } = await decide({ phone: process.argv[2] });
console.log([decision, ...reasons].join("\n"));
