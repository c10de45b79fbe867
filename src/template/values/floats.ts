// Floats as Go's strconv writes and reads them.

/** The digits of a size, which stand for 0.DIGITS × 10^point. */
interface Digits {
  readonly digits: string;
  readonly point: number;
}

export function shortestDigits(size: number): Digits {
  const [mantissa = "", exponent] = size.toExponential().split("e");
  return { digits: mantissa.replace(".", ""), point: Number(exponent) + 1 };
}

function exactDigits(size: number): Digits {
  let [whole, halvings] = [size, 0];
  for (; !Number.isInteger(whole); halvings++) whole *= 2;
  const digits = String(BigInt(whole) * 5n ** BigInt(halvings));
  return { digits, point: digits.length - halvings };
}

/** A tie goes to the even digit, where JavaScript would round up. */
function rounded({ digits, point }: Digits, count: number): Digits {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return { digits: "0", point: 1 };
  const [kept, rest] = [BigInt(digits.slice(0, count)), digits.slice(count)];
  const up = /^50*$/.test(rest) ? kept % 2n === 1n : rest > "5";
  const result = String(up ? kept + 1n : kept);
  return result === "0" ? { digits: "0", point: 1 } : { digits: result, point: point + result.length - count };
}

function withExponent({ digits, point }: Digits, decimals: number): string {
  const fraction = decimals > 0 ? `.${digits.slice(1).padEnd(decimals, "0")}` : "";
  return `${digits[0]}${fraction}e${point < 1 ? "-" : "+"}${String(Math.abs(point - 1)).padStart(2, "0")}`;
}

function withPoint({ digits, point }: Digits, decimals: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, "0")}` : whole;
}

function formatSize(size: number, verb: "e" | "f" | "g", precision: number | undefined): string {
  if (verb !== "g" && precision !== undefined) {
    const exact = exactDigits(size);
    if (verb === "e") return withExponent(rounded(exact, precision + 1), precision);
    return withPoint(rounded(exact, exact.point + precision), precision);
  }
  const most = precision === 0 ? 1 : precision;
  const found = most === undefined ? shortestDigits(size) : rounded(exactDigits(size), most);
  const { point } = found;
  const digits = found.digits.replace(/0+$/, "") || "0";
  const limit = most === undefined ? 6 : most > digits.length && digits.length >= point ? digits.length : most;
  if (verb === "g" && (point - 1 < -4 || point - 1 >= limit)) return withExponent({ digits, point }, digits.length - 1);
  return withPoint({ digits, point }, digits.length - point);
}

/** Without a precision, the fewest digits that give the same float. */
export function formatFloat(value: number, verb: "e" | "f" | "g" = "g", precision?: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  return (value < 0 || Object.is(value, -0) ? "-" : "") + formatSize(Math.abs(value), verb, precision);
}

/** Go's `ParseFloat`; nothing where it fails. */
export function parseFloat64(text: string): number | undefined {
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/(^|[^\da-fx])_|_($|[^\da-f])/i.test(text)) return undefined;
  const plain = text.replaceAll("_", "");
  const [, sign, whole, fraction = "", power] = /^([-+]?)0x([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)$/i.exec(plain) ?? [];
  const value = power
    ? Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(power) - 4 * fraction.length)
    : Number(/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.exec(plain)?.[0]);
  return Number.isFinite(value) ? value : undefined;
}

/** Go's `ParseInt` with the base taken from the prefix; nothing where it fails. */
export function parseInt64(text: string): bigint | undefined {
  const pattern = /^([-+]?)(0x(?:_?[\da-f])+|0b(?:_?[01])+|0o(?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;
  const [, sign, digits] = (text.length < 200 && pattern.exec(text)) || [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -size : size;
  return BigInt.asIntN(64, value) === value ? value : undefined;
}
