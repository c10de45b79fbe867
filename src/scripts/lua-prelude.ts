/**
 * Called with a user's script and a table of its inputs. It adds the other globals from an allow-list, gives Lua 5.4
 * the habits of 5.1, and runs the script. With one of the endings, it returns a word for what happened and two strings.
 */
export const LUA_PRELUDE = `
local source, env = ...
env._VERSION, env.print = "Lua 5.1", function() end
for name in ([[assert collectgarbage error getmetatable ipairs next pairs pcall rawequal rawget rawset select
  setmetatable tonumber type xpcall coroutine math string table]]):gmatch("%S+") do
  env[name] = _G[name]
end
env._G = env
string.dump = nil

local function truncated(n)
  n = tonumber(n) or n
  return math.type(n) == "float" and math.tointeger(n >= 0 and math.floor(n) or math.ceil(n)) or n
end
local function plain(value)
  return math.type(value) == "float" and math.tointeger(value) or value
end

local format, sub, rep = string.format, string.sub, string.rep
function string.format(pattern, ...)
  local values, index = table.pack(...), 0
  pattern = string.gsub(pattern, "(%%[-+ #%d.]*)([%a%%])", function(flags, verb)
    if verb == "%" then return end
    index = index + 1
    if verb:find("[cdioxX]") then values[index] = truncated(values[index]) end
    if verb == "s" or verb == "v" then
      values[index] = plain(values[index])
      return flags .. "s"
    end
  end)
  return format(pattern, table.unpack(values, 1, values.n))
end
function string.sub(text, first, last) return sub(text, truncated(first), truncated(last)) end
function string.rep(text, count) return rep(text, truncated(count)) end
string.gfind = string.gmatch
function table.getn(list) return #list end
function table.maxn(list)
  local highest = 0
  for key in pairs(list) do
    if type(key) == "number" and key > highest then highest = key end
  end
  return highest
end
function math.pow(base, exponent) return plain(base ^ exponent) end
function math.log10(n) return math.log(n, 10) end
math.mod = math.fmod
env.unpack = table.unpack
function env.tostring(value) return tostring(plain(value)) end
function env.loadstring(text, name) return load(text, name, "t", env) end
env.load = env.loadstring

-- Times are UTC whatever the host's zone, as they are in Kubernetes objects.
env.os = { difftime = function(later, earlier) return later - earlier end }
function env.os.date(pattern, time) return os.date((pattern or "%c"):gsub("^!?", "!", 1), truncated(time)) end
function env.os.time(date)
  if date == nil then return os.time() end
  local months = truncated(date.year) * 12 + truncated(date.month) - 3
  local year, month = months // 12, months % 12
  local days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + truncated(date.day) - 719469
  return ((days * 24 + truncated(date.hour or 12)) * 60 + truncated(date.min or 0)) * 60 + truncated(date.sec or 0)
end

local modules = { os = env.os, string = string, table = table, math = math, coroutine = coroutine }
function env.require(name)
  return modules[name] or error("module '" .. tostring(name) .. "' is not available to scripts", 2)
end

local script, problem = load(source, "=script", "t", env)
if not script then return "syntax", problem, "" end
local ran, result = pcall(script)
if not ran then return "error", tostring(result), "" end
`;
