// Calls of every function that Helm shares with Argo CD, and the data that they read.
export const DATA = {
  name: "feature/Big_Change-42",
  words: "  the quick\tbrown fox jumps over\nthe lazy dog ",
  accents: "Größe é 世界 😀",
  blank: "",
  digits: "012",
  seven: 7,
  zero: 0,
  half: 2.5,
  negative: -3.75,
  big: 12000000,
  tiny: 0.00001234,
  yes: true,
  no: false,
  nothing: null,
  list: ["b", "a", "b", "", 3, null],
  none: [],
  rows: [
    { id: "x", n: 1 },
    { id: "y", n: 2 },
  ],
  base: { size: "s", off: false, list: [1], db: { ha: true, port: 1 }, gone: null, text: "" },
  over: { size: "l", off: true, list: [], db: { ha: false, user: "u" }, gone: 1, text: null, more: { a: 1 } },
};

const TIME = '(toDate "2006-01-02T15:04:05Z07:00" "2025-03-09T23:04:05.25-02:30")';
const TEXTS = [
  ".name",
  ".words",
  ".accents",
  ".blank",
  '"MyHTTPServer2xx v2 a__b-"',
  '"_aB1 Bld4Floor3rd.x"',
  '"<a&b>=\'\\"\\x01"',
];
const NUMBERS = [".seven", ".half", ".negative", ".digits", '"1.0"', '"x"', ".yes", ".nothing", "0.1", "-9"];
const VALUES = [
  ".name",
  ".blank",
  ".big",
  ".tiny",
  ".zero",
  "3",
  ".no",
  ".nothing",
  ".absent",
  ".list",
  ".none",
  ".base",
  "(add 1 1)",
];
const LISTS = [".list", ".none", ".rows", "(until 3)", '(splitList "/" .name)'];
const PATHS = ['""', '"/"', '"a/b.tar.gz"', '"/a//b/../c/"', '"../.x"', '"a.b/c"'];
const VERSIONS = ['"v1.30.2"', '"1.28"', '"1.30.2-eks.1+b7"', '"0.2.0"'];

/** Each call, with each argument in place of its `@`, or at its end. */
const each = (calls: string, args: readonly string[]) =>
  calls
    .split(/;\s*/)
    .flatMap((call) => args.map((arg) => (call.includes("@") ? call.replaceAll("@", arg) : `${call} ${arg}`)));

export const CALLS = [
  ...each(
    `upper; lower; title; untitle; swapcase; snakecase; kebabcase; camelcase; initials; nospace; trim; trimAll " f2";
    trimall "_"; trimPrefix "feat"; trimSuffix "-42"; trunc 3 @ | b64enc; trunc -3 @ | quote; substr 0 99; substr -1 0; abbrev 9;
    abbrevboth 6 10; repeat 2; wrap 9; wrapWith 4 "|"; contains "B"; hasPrefix "f"; hasSuffix "2"; indent 2; nindent 1;
    replace "e" "$&"; replace "" "-"; split "e"; splitn "e" 2; splitList ""; len; html; js; urlquery; b64enc; b64enc @ | b64dec;
    b64dec; b32enc; b32enc @ | b32dec; sha1sum; sha256sum; sha512sum; adler32sum; regexQuoteMeta; regexMatch "(?i)^FEAT";
    regexMatch "("; mustRegexMatch "\\\\d$"; regexFind "[a-e]+"; mustRegexFind "z"; regexFindAll "e*" @ -1; mustRegexFindAll "." @ 2;
    regexReplaceAll "(?P<v>[aeo])(x)?" @ "<$v$1x\${1}$2$$$9$>"; mustRegexReplaceAll "\\\\b|e" @ "|"; regexReplaceAllLiteral "e" @ "$0";
    mustRegexReplaceAllLiteral "^" @ "x"; regexSplit "[e ]" @ -1; mustRegexSplit "" @ 3; encryptAES "k" @ | decryptAES "k";
    printf "%q|%+q|%#q|%x|% X|%-9.3s|%25s|%#v" @ @ @ @ @ @ @ @; shuffle @ | len`,
    TEXTS,
  ),
  ...each(
    `int; int64; float64; toDecimal; add1; add 1 @ 2; sub 1; mul @ 3; div @ 2; mod @ 4; max 1; biggest 1; min 1; add1f; addf 0.2;
    subf 0.3; mulf 1.1; divf @ 3; maxf 1; minf 1; ceil; floor; round @ 1; round @ 0 0.7; toString @ | atoi`,
    NUMBERS,
  ),
  ...each(
    `print @ @ "a" 1; println; quote; squote; cat "a"; toString; toStrings; join ","; sortAlpha; default "d"; empty; not;
    coalesce @ "c"; all 1; any 0; and @ "a"; or @ "o"; typeOf; kindOf; typeIs "string"; typeIsLike "int"; kindIs "map"; deepEqual @ 3;
    toJson; mustToJson; toPrettyJson; mustToPrettyJson; toRawJson; mustToRawJson; toJson @ | mustFromJson; toYaml; list @ 1; tuple;
    dict "k" @ "odd"; has @ .list; mustHas @ .none; eq @ nil; ternary @ 1 true; printf "%v|%5v|%s|%d|%t|%T|%q|%08.3f" @ @ @ @ @ @ @ @`,
    VALUES,
  ),
  ...each(
    `first; mustFirst; last; mustLast; rest @ | toJson; mustRest; initial; mustInitial; reverse; mustReverse; compact; mustCompact; uniq;
    mustUniq; without @ "b" 1; mustWithout @ ""; append @ 1; mustAppend @ 1; push @ 1; mustPush @ 1; prepend @ 1; mustPrepend @ 1;
    concat @ @ | toJson; slice @ 1; mustSlice @ 0 1; chunk 2; mustChunk 4; len; deepCopy; mustDeepCopy @ | typeOf`,
    LISTS,
  ),
  ...each("base; dir; clean; ext; isAbs; osBase; osDir; osClean; osExt; osIsAbs", PATHS),
  ...each(
    `semver; (semver @).Minor; (semver @).Prerelease; (semver @).Metadata; (semver @).IncPatch; (semver @).IncMajor;
    (semver @).Compare (semver "1.28.0"); semverCompare ">=1.28"; semverCompare ">=1.28-0, <2"; semverCompare "~1.30 || ^0.2"`,
    VERSIONS,
  ),
  ...each("urlParse; urlParse @ | urlJoin", [
    '"HTTPS://us%65r:p%40ss@Example.com:8443/a%20b/../c?x=1&y=%20#f%20g"',
    '"ssh://git@[::1]:22/repo.git"',
    '"mailto:a@example.com"',
    '"a/b?c"',
    '"file:///srv/x"',
  ]),
  ...each(
    `dateInZone @ ${TIME} "UTC"; ${TIME}.Format; dateInZone "2006-01-02 15:04:05.000 -0700" (toDate @ (${TIME}.Format @)) "UTC"`,
    [
      '"Monday, 02-Jan-06 3:04:05 pm"',
      '"Mon January _2 2006 15:04:05.999 -07:00"',
      '"20060102T150405,000Z0700"',
      '"2006 002 1/2 03:4:5PM -07"',
    ],
  ),
  ...each("printf @ 255 -2.5 1234567.125", [
    '"%05d|%+.0f|%.2f"',
    '"%#x|%e|%g"',
    '"%-6o|%8.2E|%.3G"',
    '"%c|%U|%b|%[1]q|%[9]d|%%|%"'.replace("%U|%b", "%[1]U|%[1]b"),
    '"%[1]*[3]f"',
    '"%d"',
    '"%v %v %v %v"',
  ]),
  ...`hello; plural "a" "b" 1; plural "a" "b" 2; until -2; untilStep 9 0 -4; untilStep 0 9 0; seq 3; seq 2 -1; seq 0 4 9; seq 9 1 0;
  merge (deepCopy .over) .base; mustMerge (deepCopy .base) .over; mergeOverwrite (deepCopy .base) .over;
  mustMergeOverwrite (deepCopy .over) .base; get .base "size"; get .base "gone"; hasKey .base "gone"; set (dict) "a" 1;
  unset (dict "a" 1) "a"; pluck "more" .base .over; keys .base .over | sortAlpha; values .base.db | sortAlpha; pick .base "db" "x";
  omit .base "db"; dig "db" "port" 0 .base; dig "x" "y" "d" .base; index .rows 1 "id"; index .base "x"; index .name 0;
  index (split "/" .name) "x"; eq .seven 7.0; eq "a" "b" "a"; ne .name "a"; lt "é" "z"; le 1 (add 1 0); gt .half 2.0; ge 1 2;
  fromJson "{\\"a\\": [1, 2e9]}"; fromYaml "a: {b: on, c: 012}"; fromYamlArray "[x, 2]"; 0x1F; 0b11; 017; 1_000; 1e3; 'a'; 1.0;
  "\\u00e9\\xc3\\xa9\\101"; mul 9223372036854775807 2; atoi "99999999999999999999"; randAlphaNum 5 | len; randAlpha 5 | len;
  randNumeric 5 | len; randAscii 5 | len; randBytes 5 | len; randInt 3 4; uuidv4 | len; typeOf now; ago (now | dateModify "-90m");
  dateInZone "15:04 MST -07" ${TIME} "Europe/Berlin"; date_in_zone "15:04 MST" 1750000000 "America/New_York"; htmlDateInZone 0 "Nowhere";
  date "2006-01-02" 86400; htmlDate 0; ${TIME}; toJson ${TIME}; unixEpoch ${TIME}; date_modify "1.5h" ${TIME}; dateModify "x" ${TIME};
  mustDateModify "-1ms" ${TIME}; must_date_modify "+2s" ${TIME}; (${TIME}.AddDate 0 11 22).Weekday; ${TIME}.UTC.Month; toDate "2006" "x";
  mustToDate "2006-01-02" "2024-02-29"; duration "3725"; duration 5; duration (add 90 0); durationRound "50h"; durationRound "1s"`.split(
    /;\s*/,
  ),
];

/** Templates that Go refuses, while parsing or while running. */
export const REFUSED = [
  "{{ eq .seven 7 }}",
  "{{ upper .seven }}",
  "{{ repeat .seven .name }}",
  "{{ .nothing.x }}",
  "{{ .name.x }}",
  "{{ .name 1 }}",
  "{{ index .list 6 }}",
  "{{ len .absent }}",
  "{{ range .name }}{{ end }}",
  "{{ div 1 0 }}",
  '{{ fail "no" }}',
  "{{ call .name }}",
  "{{ if false }}{{ nosuch }}{{ end }}",
  "{{ if 1 }}{{ $a := 1 }}{{ end }}{{ $a }}",
  "{{ .a-b }}",
  "{{ break }}",
  "{{ /* c */ }}",
  "{{ nil }}",
];
