import fs from "node:fs";
import path from "node:path";
import { inHome, listIfPresent, prefixOf } from "../files";
import { asList, asTable, dig, formatXml, type MirrorSettings, parseXml } from "./settings";

export const MAVEN_SETTINGS = ".m2/settings.xml";

const GRADLE_REPOSITORY = /\b(?:url|setUrl|maven)\b[\s=(]*(?:uri\()?["'](https?:\/\/[^"'$\s]+)["']/g;

/** Points Maven Central at the mirror, wherever a build declares it. */
const gradleInitScript = (mirror: string) => `def useMirror = { repositories ->
  repositories.withType(MavenArtifactRepository).all { repository ->
    if (repository.name != 'MavenRepo') return
    repository.url = ${JSON.stringify(mirror).replaceAll("$", "\\$")}
    if (repository.hasProperty('allowInsecureProtocol')) repository.allowInsecureProtocol = true
  }
}
settingsEvaluated { settings ->
  if (settings.hasProperty('dependencyResolutionManagement')) {
    useMirror(settings.dependencyResolutionManagement.repositories)
  }
}
allprojects {
  useMirror(buildscript.repositories)
  useMirror(repositories)
}
`;

/** Returns the mirror of Maven Central, if there is one. */
function maven(settings: MirrorSettings, mvn: string | undefined): string | undefined {
  const installed = mvn && path.join(prefixOf(fs.realpathSync(mvn)), "conf/settings.xml");
  const mirrors = settings
    .read([inHome(MAVEN_SETTINGS), installed], parseXml)
    .flatMap((document) => asList(dig(document, "settings", "mirrors", "mirror")))
    .map(asTable)
    .filter((mirror) => mirror.blocked !== "true")
    .map(({ id, mirrorOf, url }) => ({ id, mirrorOf, url: settings.allow(url) }))
    .filter(({ url }) => url);
  settings.homeFiles[MAVEN_SETTINGS] = formatXml({ settings: { mirrors: { mirror: mirrors } } });
  return mirrors.find(({ mirrorOf }) => /(^|,)(central|(external:)?\*)(,|$)/.test(String(mirrorOf)))?.url;
}

/** Init scripts are programs, and may hold passwords, so only the addresses that they spell out are taken. */
function gradleRepositories(settings: MirrorSettings): string[] {
  const home = process.env.GRADLE_USER_HOME ?? inHome(".gradle");
  const scripts = ["init.gradle", "init.gradle.kts"].map((name) => path.join(home, name));
  return settings
    .read([...scripts, ...listIfPresent(path.join(home, "init.d"))], (text) => [
      ...text.matchAll(GRADLE_REPOSITORY),
    ])
    .flat()
    .flatMap(([, url]) => settings.allow(url) ?? []);
}

export function javaMirrors(settings: MirrorSettings, mvn: string | undefined): void {
  const mavenMirror = maven(settings, mvn);
  const mirror = gradleRepositories(settings)[0] ?? mavenMirror;
  if (mirror) settings.homeFiles[".gradle/init.d/mirror.gradle"] = gradleInitScript(mirror);
}
