/** What follows the prelude, to hand over the script's `result`. They run within the script's limits. */
export const LUA_ENDINGS = {
  health: `
if result ~= nil and type(result) ~= "table" then
  return "error", "it returned a " .. type(result) .. ", not a table with a status", ""
end
if result == nil or next(result) == nil then return "nothing", "", "" end
local status, message = rawget(result, "status") or "", rawget(result, "message") or ""
if type(status) ~= "string" or type(message) ~= "string" then return "nothing", "", "" end
return "health", status, message
`,
  // An empty table comes out as a list.
  action: String.raw`
local function quoted(text)
  return '"' .. string.gsub(text, '[%c"\\]', function(char) return format("\\u%04x", char:byte()) end) .. '"'
end
local function encoded(value, depth)
  if depth > 200 then error("it returned a table that holds itself, or is nested too deeply", 0) end
  if type(value) == "string" then return quoted(value) end
  if value == nil then return "null" end
  if type(value) == "boolean" or math.type(plain(value)) == "integer" then return tostring(plain(value)) end
  if type(value) == "number" and value - value == 0 then return format("%.17g", value) end
  if type(value) ~= "table" then error("it returned a " .. type(value) .. " that JSON cannot hold", 0) end
  local items, positions = {}, {}
  for key, item in next, value do
    if type(key) == "string" then items[#items + 1] = quoted(key) .. ":" .. encoded(item, depth + 1)
    else positions[#positions + 1] = key end
  end
  if #items > 0 and #positions > 0 then error("it returned a table that is both a list and a map", 0) end
  if #items > 0 then return "{" .. table.concat(items, ",") .. "}" end
  table.sort(positions)
  for index, key in ipairs(positions) do items[index] = encoded(value[key], depth + 1) end
  return "[" .. table.concat(items, ",") .. "]"
end
return "json", encoded(result, 0), ""
`,
};
