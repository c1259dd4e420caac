// Compiles with solc, or runs on an EVM, a JSON list of jobs from standard input,
// and prints the list of their results. The one argument is compile or run.
// @ts-check
"use strict";

/**
 * @typedef {object} Source
 * @property {string} text
 * @property {boolean} solidity  a contract named C, rather than Yul
 * @property {boolean} optimize  else only the stack is laid out
 *
 * @typedef {object} Compiled
 * @property {string} [error]
 * @property {string} [ir]  of a contract, before the optimizer
 * @property {string} [yul]  the text that solc lays out
 * @property {string} [opcodes]
 * @property {string} [bytecode]
 * @property {string} [assembly]
 *
 * @typedef {object} Call
 * @property {string} code  in hexadecimal, like all that follows
 * @property {string} calldata
 *
 * @typedef {object} Outcome
 * @property {string} end  return, revert, or the EVM's error
 * @property {string} data
 * @property {Record<string, string>} storage  the slots that are not zero
 * @property {string[]} logs
 */

const layoutOnly = {
  enabled: false,
  details: {
    peephole: false, inliner: false, jumpdestRemover: false, orderLiterals: false, deduplicate: false, cse: false,
    constantOptimizer: false, yul: true, yulDetails: { stackAllocation: true, optimizerSteps: ":" },
  },
};

/** @param {Source} source @returns {Compiled} */
function compile(source) {
  const outputs = ["irOptimized", "evm.bytecode.opcodes", "evm.bytecode.object", "evm.assembly"];
  /** @param {string[]} wanted */
  const ask = (wanted) => JSON.parse(require("solc").compile(JSON.stringify({
    language: source.solidity ? "Solidity" : "Yul",
    sources: { input: { content: source.text } },
    settings: {
      evmVersion: "cancun",
      optimizer: source.optimize ? { enabled: true } : layoutOnly,
      viaIR: source.solidity || undefined,
      outputSelection: { "*": { "*": wanted } },
    },
  })));
  const output = ask(source.solidity ? ["ir", ...outputs] : outputs);
  const error = output.errors?.find((/** @type {{severity: string}} */ e) => e.severity === "error");
  const contracts = output.contracts?.input ?? {};
  const contract = contracts.C ?? Object.values(contracts)[0];
  if (error || !contract) {
    const yul = source.solidity ? ask(["irOptimized"]).contracts?.input?.C?.irOptimized : undefined;
    return { error: error?.formattedMessage ?? "no output", yul };
  }
  const { opcodes, object } = contract.evm.bytecode;
  return { ir: contract.ir, yul: contract.irOptimized, opcodes, bytecode: object, assembly: contract.evm.assembly };
}

/** @param {Uint8Array} bytes @returns {string} */
const hex = (bytes) => Buffer.from(bytes).toString("hex");

/** @param {Uint8Array} bytes @returns {string} */
const word = (bytes) => "0x" + BigInt("0x0" + hex(bytes)).toString(16);

/** @param {Call} call @returns {Promise<Outcome>} */
async function run(call) {
  const evm = await require("@ethereumjs/evm").createEVM();
  const to = require("@ethereumjs/util").createAddressFromString("0x" + "11".repeat(20));
  const state = evm.stateManager;
  await state.putCode(to, Buffer.from(call.code, "hex"));
  /** @type {Set<string>} */
  const written = new Set();
  const putStorage = state.putStorage.bind(state);
  state.putStorage = (address, slot, value) => {
    written.add(hex(slot));
    return putStorage(address, slot, value);
  };
  const { execResult } = await evm.runCall({ to, data: Buffer.from(call.calldata, "hex"), gasLimit: 10_000_000n });
  /** @type {Record<string, string>} */
  const storage = {};
  for (const key of written) {
    const slot = Buffer.from(key, "hex");
    const value = word(await state.getStorage(to, slot));
    if (value !== "0x0") {
      storage[word(slot)] = value;
    }
  }
  const logs = (execResult.logs ?? []).map(([, topics, data]) => [...topics.map(word), "0x" + hex(data)].join(" "));
  return { end: execResult.exceptionError?.error ?? "return", data: hex(execResult.returnValue), storage, logs };
}

/** @returns {Promise<void>} */
async function main() {
  const results = [];
  for (const job of JSON.parse(require("fs").readFileSync(0, "utf8")) ?? []) {
    results.push(process.argv[2] === "compile" ? compile(job) : await run(job));
  }
  process.stdout.write(JSON.stringify(results));
}

main();
