// Imports point one way: app and cli → api → modules → engine and core → ports.
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const OWN_CODE = "^(app|cli|components|server)/";
const ERRORS = "^server/core/errors\\.ts$";
const SCHEMAS = "^server/modules/[^/]+/schemas\\.ts$";

module.exports = {
  forbidden: [
    forbid(
      "no-cycles",
      "A cycle hides which part stands on which.",
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    ),
    {
      ...forbid(
        "no-module-cycles",
        "An effect in the other direction is a job.",
        { path: "^server/modules/." },
        { circular: true, path: "^server/modules/." },
      ),
      scope: "folder",
    },
    forbid(
      "ports-stand-alone",
      "Ports are interfaces.",
      { path: "^server/ports/" },
      { path: OWN_CODE, pathNot: "^server/ports/" },
    ),
    forbid(
      "engine-is-pure",
      "The engine knows ports and errors, and no database.",
      { path: "^server/engine/" },
      { path: [OWN_CODE, "node_modules/(@prisma|pg|next)/"], pathNot: ["^server/(engine|ports)/", ERRORS] },
    ),
    forbid(
      "core-below-modules",
      "Core serves the modules and knows none.",
      { path: "^server/core/" },
      { path: OWN_CODE, pathNot: "^server/(core|ports|generated)/" },
    ),
    forbid(
      "adapters-know-no-features",
      "An adapter serves a port.",
      { path: "^server/adapters/" },
      { path: OWN_CODE, pathNot: ["^server/(adapters|core|ports)/", "^server/engine/text\\.ts$"] },
    ),
    forbid(
      "modules-below-api",
      "Modules get adapters from the runtime.",
      { path: "^server/modules/" },
      { path: OWN_CODE, pathNot: "^server/(modules|engine|core|ports|generated)/" },
    ),
    forbid(
      "modules-meet-at-index",
      "A module is used through its index or its schemas.",
      { path: "^server/modules/([^/]+)/" },
      {
        path: "^server/modules/",
        pathNot: ["^server/modules/$1/", "^server/modules/[^/]+/index\\.ts$", SCHEMAS],
      },
    ),
    forbid(
      "only-runtime-picks-adapters",
      "The holder also starts the embedded database.",
      { path: OWN_CODE, pathNot: ["^server/(adapters/|runtime\\.ts)", "^cli/holder/hold\\.ts$"] },
      { path: "^server/adapters/" },
    ),
    forbid("server-knows-no-interface", "", { path: "^server/" }, { path: "^(app|cli|components)/" }),
    forbid(
      "routes-delegate",
      "Routes reach the server through its api.",
      { path: "^app/" },
      { path: "^(server|cli)/", pathNot: ["^server/api/", SCHEMAS], dependencyTypesNot: ["type-only"] },
    ),
    forbid(
      "components-take-types-and-schemas",
      "Anything else would ship server code to the browser.",
      { path: "^components/" },
      { path: "^(app|cli|server)/", pathNot: SCHEMAS, dependencyTypesNot: ["type-only"] },
    ),
    forbid("no-test-support-in-source", "", { path: OWN_CODE }, { path: "^(test|e2e|bench)/" }),
    forbid("imports-resolve", "", {}, { couldNotResolve: true }),
  ],
  options: {
    exclude: ["\\.test\\.ts$", "^server/adapters/sandbox/contract/"],
    doNotFollow: { path: ["node_modules", "^server/generated/"] },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "node", "types", "default"],
    },
  },
};
