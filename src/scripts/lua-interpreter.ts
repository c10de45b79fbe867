import wasmoon, { type LuaGlobal, type LuaWasm } from "wasmoon";
import { isLuaOutOfMemory, isObject, type Json, luaErrorIn, parseJson } from "../model/index.ts";
import { LUA_ENDINGS } from "./lua-endings.ts";
import { LUA_PRELUDE } from "./lua-prelude.ts";
import type { Interpreter, ScriptResult } from "./protocol.ts";

/**
 * Runs a script in a fresh state, whose globals are the input's fields. A health script's output is
 * `{status, message}`, or null for no status. An action's is whatever it returns.
 */
export async function loadLuaInterpreter(purpose: keyof typeof LUA_ENDINGS): Promise<Interpreter> {
  const lua = await wasmoon.LuaWasm.initialize();
  return ({ source, inputs: [globals], bytes }) => {
    const state = new wasmoon.LuaGlobal(lua, true);
    lua.luaL_openlibs(state.address);
    state.loadString(LUA_PRELUDE + LUA_ENDINGS[purpose], "=library");
    lua.lua_pushstring(state.address, withLenientEscapes(source));
    push(lua, state.address, globals);
    state.setMemoryMax(state.getMemoryUsed() + bytes);
    const result = call(lua, state);
    state.close();
    return result;
  };
}

function call(lua: LuaWasm, { address }: LuaGlobal): ScriptResult {
  const text = (index: number): string => lua.lua_tolstring(address, index, null);
  const returned = lua.lua_pcallk(address, 2, 3, 0, 0, null) === 0;
  const [what, detail] = returned ? [text(-3), text(-2)] : ["error", text(-1)];
  if (what === "health") return { outputs: [{ status: detail, message: text(-1) }] };
  if (what === "json") return { outputs: [parseJson(detail)] };
  if (what === "nothing") return { outputs: [null] };
  if (isLuaOutOfMemory(detail)) return { failure: "memory" };
  return { failure: what === "syntax" ? "syntax" : "error", ...luaErrorIn(detail) };
}

/** Builds real tables: wasmoon's own conversion would hand the script proxies of JavaScript objects. */
function push(lua: LuaWasm, state: number, value: Json | undefined): void {
  lua.lua_checkstack(state, 3);
  if (Array.isArray(value) || isObject(value)) {
    const entries = Array.isArray(value)
      ? value.filter((item) => item !== null).map((item, index) => [index + 1, item] as const)
      : Object.entries(value);
    lua.lua_createtable(state, 0, 0);
    for (const [key, item] of entries) {
      push(lua, state, key);
      push(lua, state, item);
      lua.lua_rawset(state, -3);
    }
  } else if (value == null) lua.lua_pushnil(state);
  else if (typeof value === "string") lua.lua_pushstring(state, value);
  else if (typeof value === "boolean") lua.lua_pushboolean(state, Number(value));
  else if (typeof value === "bigint" || Number.isSafeInteger(value)) lua.lua_pushinteger(state, BigInt(value));
  else lua.lua_pushnumber(state, value);
}

const COMMENT_OR_STRING = /(?:--)?\[(=*)\[[\s\S]*?\]\1\]|--.*|(["'])(?:\\[\s\S]|(?!\2)[^\\\n])*\2/g;

/** Lua 5.1 reads an unknown escape such as `"\."` as the character itself, where 5.4 refuses the script. */
const withLenientEscapes = (source: string): string =>
  source.replace(COMMENT_OR_STRING, (token, _level, quote) =>
    quote
      ? token.replace(/\\([\s\S])/g, (pair, char: string) => (/[abfnrtv\\"'\d\r\n]/.test(char) ? pair : char))
      : token,
  );
