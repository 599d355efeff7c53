import { parseEnv } from "node:util";
import { inConfigHome, inHome } from "../files";
import { type MirrorSettings, merged } from "./settings";

const PLAIN_VARIABLES = ["GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB"];

export function goMirrors(settings: MirrorSettings): void {
  // `go env -w` writes to these.
  const files = [inConfigHome("go/env"), inHome("Library/Application Support/go/env"), process.env.GOENV];
  const config = merged(settings.read(files, parseEnv));
  const variable = (name: string) => process.env[name] || config[name]?.toString();

  const allowProxy = (entry: string) => {
    if (entry === "direct" || entry === "off") return entry;
    return settings.allow(entry.includes("://") ? entry : `https://${entry}`) ?? "off";
  };
  settings.setVariable("GOPROXY", variable("GOPROXY")?.replace(/[^,|\s]+/g, allowProxy));
  for (const name of PLAIN_VARIABLES) {
    settings.setVariable(name, variable(name)?.replace(/https?:\/\/\S+/, allowProxy));
  }
}
