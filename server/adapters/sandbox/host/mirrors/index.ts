import { cargoMirrors } from "./cargo";
import { goMirrors } from "./go";
import { javaMirrors } from "./java";
import { nodeMirrors } from "./node";
import { nugetMirrors } from "./nuget";
import { pythonMirrors } from "./python";
import { MirrorSettings } from "./settings";

export function readMirrors(caBundle: string, mvn: string | undefined): MirrorSettings {
  const settings = new MirrorSettings(caBundle);
  nodeMirrors(settings);
  pythonMirrors(settings);
  goMirrors(settings);
  cargoMirrors(settings);
  javaMirrors(settings, mvn);
  nugetMirrors(settings);
  return settings;
}
