// Which functions a template has.
import type { Functions } from "../values/functions.ts";
import { BUILTINS } from "./builtins.ts";
import { COLLECTIONS } from "./collections.ts";
import { DATES } from "./dates.ts";
import { ENCODINGS } from "./encodings.ts";
import { NAMES } from "./names.ts";
import { NUMBERS } from "./numbers.ts";
import { PATTERNS } from "./patterns.ts";
import { RANDOM } from "./random.ts";
import { STRINGS } from "./strings.ts";
import { URLS } from "./urls.ts";
import { VERSIONS } from "./versions.ts";
import { WORDS } from "./words.ts";
import { YAML } from "./yaml.ts";

/** Go's own, Sprig's and those that Argo CD adds for sets. */
export const FUNCTIONS: Functions = {
  ...BUILTINS,
  ...STRINGS,
  ...WORDS,
  ...NUMBERS,
  ...COLLECTIONS,
  ...ENCODINGS,
  ...PATTERNS,
  ...DATES,
  ...RANDOM,
  ...URLS,
  ...VERSIONS,
  ...NAMES,
  ...YAML,
};

const NOT_BUILT =
  /^(bcrypt|htpasswd|derivePassword|genPrivateKey|buildCustomCert|gen(CA|SelfSignedCert|SignedCert)(WithKey)?)$/;

export function whyMissing(name: string): string | undefined {
  if (NOT_BUILT.test(name))
    return `the function "${name}" is not built in Tercet. Keep keys and passwords in a Secret.`;
  if (/^(env|expandenv|getHostByName)$/.test(name))
    return `the function "${name}" is not defined: a template cannot read the environment or the network.`;
  if (/^(include|tpl|required|lookup|toToml)$/.test(name))
    return `the function "${name}" is not defined: only Helm has it. To leave an action to Helm, write it as a string: {{\`{{ ... }}\`}}.`;
  return undefined;
}
