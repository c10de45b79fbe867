import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv } from "node:crypto";
import { attempt } from "../../model/index.ts";
import { needRoom, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions, type GoFunction, type Inputs } from "../values/functions.ts";
import { characters, fromBytes, toBytes } from "../values/text.ts";

function bytes(size: number, { random }: Inputs): Buffer {
  if (size < 0) fail("the count is negative.");
  needRoom(size);
  spend(20 + size / 8);
  return Buffer.from(random ? random(size) : fail("there is no randomness here."));
}

/** With 48 bits for each, no number is noticeably more likely than another. */
function numbers(count: number, inputs: Inputs): number[] {
  const pool = bytes(6 * count, inputs);
  return Array.from({ length: count }, (_, index) => pool.readUIntBE(6 * index, 6));
}

const ASCII = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));

const randomText = (allowed: RegExp): GoFunction =>
  fn("int", (count, inputs) => {
    const alphabet = ASCII.filter((character) => allowed.test(character));
    return numbers(Math.max(0, count), inputs)
      .map((number) => alphabet[number % alphabet.length])
      .join("");
  });

const BLOCK = 16;
const keyOf = (password: string): Buffer => Buffer.concat([toBytes(password)], 32);

export const RANDOM: Functions = {
  randAlphaNum: randomText(/[a-z\d]/i),
  randAlpha: randomText(/[a-z]/i),
  randNumeric: randomText(/\d/),
  randAscii: randomText(/./),
  randBytes: fn("int", (count, inputs) => bytes(count, inputs).toString("base64")),
  randInt: fn("int int", (least, limit, inputs) => {
    if (limit <= least) fail("the second argument must be greater than the first.");
    return BigInt(least) + (bytes(8, inputs).readBigUInt64BE() % BigInt(limit - least));
  }),
  uuidv4: fn("", (inputs) => {
    const id = bytes(16, inputs);
    id[6] = (id.readUInt8(6) & 0x0f) | 0x40;
    id[8] = (id.readUInt8(8) & 0x3f) | 0x80;
    return id.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }),
  shuffle: fn("string", (text, inputs) => {
    const all = characters(text);
    const ranked = numbers(all.length, inputs).map((rank, index) => ({ rank, character: all[index] }));
    return ranked
      .sort((a, b) => a.rank - b.rank)
      .map(({ character }) => character)
      .join("");
  }),
  encryptAES: fn("string string", (password, text, inputs) => {
    if (text === "") return "";
    const vector = bytes(BLOCK, inputs);
    const cipher = createCipheriv("aes-256-cbc", keyOf(password), vector);
    return Buffer.concat([vector, cipher.update(toBytes(text)), cipher.final()]).toString("base64");
  }),
  decryptAES: fn("string string", (password, text) => {
    if (text === "") return "";
    spend(50);
    const sealed = Buffer.from(text, "base64");
    const clear = attempt(() => {
      const decipher = createDecipheriv("aes-256-cbc", keyOf(password), sealed.subarray(0, BLOCK));
      return Buffer.concat([decipher.update(sealed.subarray(BLOCK)), decipher.final()]);
    });
    return fromBytes(clear ?? fail("the text was not encrypted with this password."));
  }),
};
