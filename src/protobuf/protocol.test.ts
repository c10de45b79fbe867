import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { Protocol } from "./protocol.ts";

const protocol = new Protocol({
  messages: { Empty: "", Item: "name 4=size:int64 ready:bool? tags[] parts:Empty{}" },
  services: { "shop.v1.Stock": { Add: "stream Item -> Empty", Watch: "Empty -> stream Item" } },
});

test("fields are numbered on from the last number that is given", () => {
  const item = protocol.message("Item");
  const value = { name: "a", size: 3n, ready: false, tags: ["b"], parts: { c: {} } };
  const bytes = toBinary(item, create(item, value));
  expect(Buffer.from(bytes).toString("hex")).toBe("0a0161 2003 2800 320162 3a050a01631200".replaceAll(" ", ""));
  expect(fromBinary(item, bytes)).toMatchObject(value);
});

test("a service has its package, and knows which side streams", () => {
  const { typeName, methods } = protocol.service("shop.v1.Stock");
  expect(typeName).toBe("shop.v1.Stock");
  expect(methods.map(({ name, methodKind }) => `${name} ${methodKind}`)).toEqual([
    "Add client_streaming",
    "Watch server_streaming",
  ]);
});

test.each(["name:", "name:Absent"])("the field %s is refused", (field) => {
  expect(() => new Protocol({ messages: { Item: field }, services: {} })).toThrow(/name:|Absent/);
});
