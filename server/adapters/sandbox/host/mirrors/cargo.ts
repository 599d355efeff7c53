import path from "node:path";
import * as toml from "smol-toml";
import { inHome } from "../files";
import { asTable, definedOnly, dig, type MirrorSettings, type Table } from "./settings";

function allowIndex(settings: MirrorSettings, index: unknown): string | undefined {
  if (typeof index !== "string") return undefined;
  const protocol = index.startsWith("sparse+") ? "sparse+" : "";
  const url = settings.allow(index.slice(protocol.length));
  return url && protocol + url;
}

function mapTables(tables: unknown, pick: (table: Table) => Table): Table | undefined {
  const entries = Object.entries(asTable(tables)).map(([name, table]) => [
    name,
    definedOnly(pick(asTable(table))),
  ]);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

export function cargoMirrors(settings: MirrorSettings): void {
  const inCargoHome = (name: string) => path.join(process.env.CARGO_HOME ?? inHome(".cargo"), name);
  const [config] = settings.read(["config", "config.toml"].map(inCargoHome), (text) => toml.parse(text));
  const folder = (value: unknown) => (settings.allow(value) ? value : undefined);

  const values = {
    source: mapTables(config?.source, (source) => ({
      "replace-with": source["replace-with"],
      registry: allowIndex(settings, source.registry),
      "local-registry": folder(source["local-registry"]),
      directory: folder(source.directory),
    })),
    registries: mapTables(config?.registries, ({ index }) => ({ index: allowIndex(settings, index) })),
  };
  settings.writeFile(".cargo/config.toml", values, toml.stringify);
  settings.trust(dig(config, "http", "cainfo"));

  for (const [name, index] of Object.entries(process.env)) {
    if (/^CARGO_REGISTRIES_\w+_INDEX$/.test(name)) settings.setVariable(name, allowIndex(settings, index));
  }
}
