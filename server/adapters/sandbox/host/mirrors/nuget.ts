import { inHome } from "../files";
import { asList, asTable, definedOnly, dig, formatXml, type MirrorSettings, parseXml } from "./settings";

const USER_CONFIG = ".nuget/NuGet/NuGet.Config";

export function nugetMirrors(settings: MirrorSettings): void {
  const [document] = settings.read([inHome(USER_CONFIG)], parseXml);
  const config = asTable(dig(document, "configuration"));
  const sources = asList(dig(config, "packageSources", "add"))
    .map(asTable)
    .map((source) =>
      definedOnly({
        "@_key": source["@_key"],
        "@_value": settings.allow(source["@_value"]),
        "@_protocolVersion": source["@_protocolVersion"],
        "@_allowInsecureConnections": source["@_allowInsecureConnections"],
      }),
    )
    .filter((source) => source["@_value"]);
  if (!sources.length) return;

  const { disabledPackageSources, packageSourceMapping } = config;
  settings.homeFiles[USER_CONFIG] = formatXml({
    configuration: { packageSources: { add: sources }, disabledPackageSources, packageSourceMapping },
  });
}
