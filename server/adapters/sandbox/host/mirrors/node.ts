import fs from "node:fs";
import path from "node:path";
import ini from "ini";
import YAML from "yaml";
import { inConfigHome, inHome, prefixOf } from "../files";
import { asTable, definedOnly, dig, type MirrorSettings, merged, type Table } from "./settings";

/** These say how to talk to a mirror, or keep its address out of lock files. */
const PLAIN_NPM_KEYS = ["strict-ssl", "replace-registry-host", "omit-lockfile-registry-resolved"];

function expand(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value
    .replace(/\$\{(\w+)\??\}/g, (_, name: string) => process.env[name] ?? "")
    .replace(/^~(?=\/)/, () => inHome());
}

function npmVariables(): Record<string, string | undefined> {
  const entries = Object.entries(process.env).flatMap(([name, value]) => {
    const key = name.match(/^npm_config_(.+)/i)?.[1];
    return key && value ? [[key.toLowerCase().replaceAll("_", "-"), value]] : [];
  });
  return Object.fromEntries(entries);
}

function readNpmConfig(settings: MirrorSettings): Table {
  const variables = npmVariables();
  const files = [
    "/etc/npmrc",
    variables.globalconfig ?? path.join(variables.prefix ?? prefixOf(process.execPath), "etc/npmrc"),
    inConfigHome("pnpm/rc"),
    variables.userconfig ?? inHome(".npmrc"),
  ];
  return merged([...settings.read(files, ini.parse), variables]);
}

/** Returns the default registry. pnpm and Yarn 1 read the same file. */
function npm(settings: MirrorSettings): string | undefined {
  const config = readNpmConfig(settings);
  const registries = Object.keys(config).filter((key) => /^(@[^:]+:)?registry$/.test(key));
  const nodePrefix = prefixOf(process.execPath);
  const values: Table = {
    ...Object.fromEntries(PLAIN_NPM_KEYS.map((key) => [key, config[key]])),
    ...Object.fromEntries(registries.map((key) => [key, settings.allow(expand(config[key]))])),
    cafile: settings.trust(expand(config.cafile)),
    // Without this, node-gyp downloads the headers from a host that is no registry.
    nodedir: fs.existsSync(path.join(nodePrefix, "include/node/node.h")) ? nodePrefix : undefined,
  };
  settings.writeFile(".npmrc", values, ini.stringify);
  return values.registry as string | undefined;
}

function yarnClassic(settings: MirrorSettings): void {
  const [inFile] = settings.read([inHome(".yarnrc")], (text) => text.match(/^registry\s+"?([^"\s]+)/m)?.[1]);
  const registry = settings.allow(process.env.YARN_REGISTRY ?? inFile);
  if (registry) settings.homeFiles[".yarnrc"] = `registry ${JSON.stringify(registry)}\n`;
}

function yarnModern(settings: MirrorSettings, npmRegistry: string | undefined): void {
  const config = merged(settings.read([inHome(".yarnrc.yml")], (text) => YAML.parse(text)));
  const scopes = Object.entries(asTable(config.npmScopes)).map(([name, scope]) => [
    name,
    definedOnly({ npmRegistryServer: settings.allow(expand(dig(scope, "npmRegistryServer"))) }),
  ]);
  const registry = process.env.YARN_NPM_REGISTRY_SERVER ?? expand(config.npmRegistryServer) ?? npmRegistry;
  const npmRegistryServer = settings.allow(registry);
  const plainHosts = settings.urls.filter((url) => url.protocol === "http:").map((url) => url.hostname);
  const values = {
    npmRegistryServer,
    npmScopes: scopes.length ? Object.fromEntries(scopes) : undefined,
    unsafeHttpWhitelist: plainHosts.length ? [...new Set(plainHosts)] : undefined,
    // Yarn 4 renamed this key, and each version refuses the other's.
    caFilePath: settings.trust(expand(config.caFilePath)),
    httpsCaFilePath: settings.trust(expand(config.httpsCaFilePath)),
  };
  settings.writeFile(".yarnrc.yml", values, YAML.stringify);
}

export function nodeMirrors(settings: MirrorSettings): void {
  const registry = npm(settings);
  yarnClassic(settings);
  yarnModern(settings, registry);
  const forCorepack = settings.allow(process.env.COREPACK_NPM_REGISTRY ?? registry);
  settings.setVariable("COREPACK_NPM_REGISTRY", forCorepack?.replace(/\/$/, ""));
  // Public keys, or empty for a mirror that serves no signatures.
  const keys = process.env.COREPACK_INTEGRITY_KEYS;
  if (keys !== undefined) settings.env.COREPACK_INTEGRITY_KEYS = keys;
}
