/** What Git holds in place of a file that lies in LFS. */
export interface LfsPointer {
  /** The content's SHA-256. */
  readonly oid: string;
  readonly size: number;
}

const VERSION = "version https://git-lfs.github.com/spec/v1";
const LARGEST_POINTER = 1024;

/** Nothing for any other file. Nor for a pointer that names an extension, which is a program to run. */
export function readPointer(content: Buffer): LfsPointer | undefined {
  if (content.length > LARGEST_POINTER) return undefined;
  const [version, ...rest] = content.toString().trim().split(/\r?\n/);
  const [, oid, size] = /^oid\ssha256:([\da-f]{64})\nsize (\d+)$/.exec(rest.join("\n")) ?? [];
  return version === VERSION && oid ? { oid, size: Number(size) } : undefined;
}

export const writePointer = ({ oid, size }: LfsPointer): string => `${VERSION}\noid sha256:${oid}\nsize ${size}\n`;
