import { countLines, FileError } from "./fault.ts";

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** A file's text, from UTF-8, or from UTF-16 with a byte-order mark. Invalid bytes are an error. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const what = `this line has bytes that are not ${encoding.toUpperCase()}. Save the file as UTF-8.`;
    const text = new TextDecoder(encoding).decode(bytes);
    throw new FileError(name, countLines(text, text.indexOf("\uFFFD")) + 1, what);
  }
}
