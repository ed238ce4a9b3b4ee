// Plays either side of RFC 9497's VOPRF with @noble/curves. Each line of standard input is a request, answered
// by a line. A request is a verb and its arguments; arguments and answers are in hex, with spaces between.

import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { stdin } from "node:process";

import { ristretto255_oprf } from "@noble/curves/ed25519.js";

const { voprf } = ristretto255_oprf;

const seeded = (seed) => (size) => createHash("shake256", { outputLength: size }).update(seed).digest();

const verbs = {
  serve(keySeed, info, nonceSeed, ...blinded) {
    const { secretKey, publicKey } = voprf.deriveKeyPair(keySeed, info);
    const { evaluated, proof } = voprf.blindEvaluateBatch(secretKey, publicKey, blinded, seeded(nonceSeed));
    return [publicKey, proof, ...evaluated];
  },
  evaluate(keySeed, info, input) {
    return [voprf.evaluate(voprf.deriveKeyPair(keySeed, info).secretKey, input)];
  },
  blind(blindSeed, input) {
    const { blind, blinded } = voprf.blind(input, seeded(blindSeed));
    return [blind, blinded];
  },
  // Four arguments follow for each input. A refused proof is answered by an empty line.
  finalize(publicKey, proof, ...rest) {
    const items = [];
    while (rest.length > 0) {
      const [input, blind, blinded, evaluated] = rest.splice(0, 4);
      items.push({ input, blind, blinded, evaluated });
    }
    try {
      return voprf.finalizeBatch(items, publicKey, proof);
    } catch (error) {
      if (error.message === "proof verification failed") return [];
      throw error;
    }
  },
};

for (const line of readFileSync(stdin.fd, "ascii").split("\n").filter(Boolean)) {
  const [verb, ...words] = line.split(" ");
  const answer = verbs[verb](...words.map((word) => Buffer.from(word, "hex")));
  console.log(answer.map((bytes) => Buffer.from(bytes).toString("hex")).join(" "));
}
