// A folder imports only from the rows below its own, and only through their index.ts.
const rows = [
  ["cli", "library"],
  ["demo"],
  ["server"],
  ["explain"],
  ["service"],
  ["controller", "setup"],
  ["engine", "sandbox", "delivery"],
  ["home"],
  ["source", "cluster", "scripts"],
  ["platform"],
  ["why", "views", "notify"],
  ["appset"],
  ["policy"],
  ["sync", "access"],
  ["diff", "health", "template", "api", "protobuf"],
  ["model"],
];
const pure = rows.slice(rows.findIndex((row) => row.includes("why"))).flat();
const within = (folders) => `^src/(${folders.join("|")})/`;

const layers = rows.flatMap((row, index) =>
  row.flatMap((folder) => {
    const barred = rows
      .slice(0, index + 1)
      .flat()
      .filter((other) => other !== folder);
    if (barred.length === 0) return [];
    return {
      name: `layer-${folder}`,
      severity: "error",
      from: { path: within([folder]) },
      to: { path: within(barred) },
    };
  }),
);

module.exports = {
  forbidden: [
    ...layers,
    {
      name: "through-the-door",
      severity: "error",
      from: { path: "^src/([^/]+)/" },
      to: { path: "^src/", pathNot: ["^src/$1/", "^src/[^/]+/index\\.ts$"] },
    },
    {
      name: "ui-knows-only-the-api",
      severity: "error",
      from: { path: "^ui/" },
      to: { path: "^src/", pathNot: "^src/api/index\\.ts$" },
    },
    {
      name: "ui-takes-only-types",
      severity: "error",
      from: { path: "^ui/" },
      to: { path: "^src/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "no-io-in-pure-folders",
      severity: "error",
      from: { path: within(pure) },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|zlib|buffer|path|util)$" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
