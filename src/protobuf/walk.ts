import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

/** `message` is given for a value that is a message, with its bytes. */
type Visitor = (message?: DescMessage, bytes?: Uint8Array) => void;

function* partsOf(encoded: Uint8Array): Iterable<[number: number, bytes?: Uint8Array]> {
  const reader = new BinaryReader(encoded);
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    if (wireType === WireType.LengthDelimited) yield [number, reader.bytes()];
    else {
      reader.skip(wireType, number);
      yield [number];
    }
  }
}

const isPacked = ({ fieldKind, scalar }: DescField): boolean =>
  fieldKind === "list" && scalar !== undefined && scalar !== ScalarType.STRING && scalar !== ScalarType.BYTES;

/** Visits each value of an encoded message and builds none, so that a caller can refuse one that would be too large. */
export function walkValues(message: DescMessage, encoded: Uint8Array, visit: Visitor): void {
  visit(message, encoded);
  for (const [number, bytes] of partsOf(encoded)) {
    const field = message.fields.find((each) => each.number === number);
    if (!field || !bytes) visit();
    else if (isPacked(field)) bytes.forEach((byte) => byte < 0x80 && visit());
    else if (!field.message) visit();
    else if (field.fieldKind !== "map") walkValues(field.message, bytes, visit);
    else {
      visit();
      for (const [part, value] of partsOf(bytes)) if (part === 2 && value) walkValues(field.message, value, visit);
    }
  }
}
