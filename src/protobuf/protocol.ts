import {
  create,
  createFileRegistry,
  type DescMessage,
  type DescService,
  type MessageInitShape,
  type Registry,
} from "@bufbuild/protobuf";
import {
  type DescriptorProtoSchema,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  type FieldDescriptorProtoSchema,
  type FileDescriptorProtoSchema,
  FileDescriptorSetSchema,
  type MethodDescriptorProtoSchema,
} from "@bufbuild/protobuf/wkt";
import { type Field, parseFields } from "./fields.ts";

/** Only the names of services and methods, and the numbers and types of fields, must be those of the other side. */
interface ProtocolTable {
  /** Each as fields.ts says. The cases of a `oneof` are ordinary fields, of which a sender sets one. */
  readonly messages: Readonly<Record<string, string>>;
  /** By `package.Service`, then by method: `Request -> Reply`, with `stream` before a side that streams. */
  readonly services: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

const MESSAGES = "messages";
const SCALARS: Readonly<Record<string, Type>> = {
  string: Type.STRING,
  bool: Type.BOOL,
  bytes: Type.BYTES,
  int32: Type.INT32,
  int64: Type.INT64,
};
const SIGNATURE = /^(stream )?(\w+) -> (stream )?(\w+)$/;

function fieldProto(
  name: string,
  number: number,
  type: string,
  label = Label.OPTIONAL,
): MessageInitShape<typeof FieldDescriptorProtoSchema> {
  const typed = SCALARS[type] ? { type: SCALARS[type] } : { type: Type.MESSAGE, typeName: `.${MESSAGES}.${type}` };
  return { name, jsonName: name, number, label, ...typed };
}

/** On the wire, a map is a list of entries with a key and a value. */
function messageProto(message: string, fields: readonly Field[]): MessageInitShape<typeof DescriptorProtoSchema> {
  return {
    name: message,
    field: fields.map(({ name, number, type, shape }) =>
      fieldProto(
        name,
        number,
        shape === "map" ? `${message}.${name}Entry` : type,
        shape === "one" ? Label.OPTIONAL : Label.REPEATED,
      ),
    ),
    nestedType: fields
      .filter(({ shape }) => shape === "map")
      .map(({ name, type }) => ({
        name: `${name}Entry`,
        field: [fieldProto("key", 1, "string"), fieldProto("value", 2, type)],
        options: { mapEntry: true },
      })),
  };
}

function methodProto([name, signature]: [string, string]): MessageInitShape<typeof MethodDescriptorProtoSchema> {
  const [, sends, request, receives, reply] = SIGNATURE.exec(signature) ?? [];
  if (!request) throw new Error(`"${signature}" is no signature of a method.`);
  return {
    name,
    inputType: `.${MESSAGES}.${request}`,
    outputType: `.${MESSAGES}.${reply}`,
    clientStreaming: sends !== undefined,
    serverStreaming: receives !== undefined,
  };
}

function serviceFile(
  fullName: string,
  methods: Readonly<Record<string, string>>,
): MessageInitShape<typeof FileDescriptorProtoSchema> {
  const dot = fullName.lastIndexOf(".");
  return {
    name: fullName,
    package: fullName.slice(0, dot),
    dependency: [MESSAGES],
    service: [{ name: fullName.slice(dot + 1), method: Object.entries(methods).map(methodProto) }],
  };
}

/** The descriptors of a table. They are proto2, which reads proto3 too, and tells a false from a field that is not set. */
export class Protocol {
  readonly #registry: Registry;
  readonly #fields: ReadonlyMap<string, readonly Field[]>;

  constructor({ messages, services }: ProtocolTable) {
    this.#fields = new Map(Object.entries(messages).map(([name, text]) => [name, parseFields(text)]));
    const messageType = [...this.#fields].map(([name, fields]) => messageProto(name, fields));
    const file = [
      { name: MESSAGES, package: MESSAGES, messageType },
      ...Object.entries(services).map(([name, methods]) => serviceFile(name, methods)),
    ];
    this.#registry = createFileRegistry(create(FileDescriptorSetSchema, { file }));
  }

  service(name: string): DescService {
    return found(this.#registry.getService(name), name);
  }

  message(name: string): DescMessage {
    return found(this.#registry.getMessage(`${MESSAGES}.${name}`), name);
  }

  fields(message: string): readonly Field[] {
    return found(this.#fields.get(message), message);
  }
}

function found<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`The protocol has no ${name}.`);
  return value;
}
