import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isWithin, listIfPresent, realPath } from "./files";

const ETC_ENTRIES = [
  ...["alternatives", "ld.so.cache", "localtime", "timezone", "protocols", "services", "mime.types"],
  ...["os-release", "debian_version", "lsb-release"],
  ...["ssl/certs", "ssl/openssl.cnf", "pki/ca-trust/extracted", "pki/java", "crypto-policies"],
  ...["fonts", "chromium.d", "maven/m2.conf", "maven/toolchains.xml", "maven/logging"],
];

const LINUX_PATHS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"],
  ...ETC_ENTRIES.map((entry) => `/etc/${entry}`),
];

const MACOS_PATHS = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Volumes/Preboot/Cryptexes"],
  ...["/Library/Apple", "/Library/Developer", "/Library/Java", "/Applications/Xcode.app"],
  ...["/var/select", "/var/db/timezone", "/var/db/xcode_select_link", "/etc/ssl", "/etc/localtime"],
];

const PRIVATE_SYSTEM_FOLDERS = ["/usr/etc", "/usr/local/etc", "/usr/local/var", "/usr/src", "/usr/local/src"];

/** Where the tools keep settings, and so perhaps a token, inside their own installation. */
const SETTINGS_IN_INSTALLATION = [
  "etc/npmrc",
  "etc/gitconfig",
  "npmrc",
  "pip.conf",
  ".condarc",
  "init.d",
  "management/jmxremote.password",
];

/** What a sandbox sees of the host, read-only. Of two entries that cover a file, the deeper one decides. */
export interface HostView {
  /** Real paths. */
  visible: string[];
  /** Real paths, each inside a visible one. */
  hidden: string[];
  /** Other names that visible paths go by, such as /bin for /usr/bin. */
  aliases: Map<string, string>;
}

const deepestAround = (file: string, folders: string[]): number =>
  Math.max(-1, ...folders.filter((folder) => isWithin(file, folder)).map((folder) => folder.length));

export const shows = (view: Pick<HostView, "visible" | "hidden">, realFile: string): boolean =>
  deepestAround(realFile, view.visible) > deepestAround(realFile, view.hidden);

const realPaths = (files: string[]): string[] => [...new Set(files.flatMap((file) => realPath(file) ?? []))];

function systemPaths(): string[] {
  if (process.platform === "darwin") return MACOS_PATHS;
  const versioned = listIfPresent("/etc").filter((entry) => /^\/etc\/(java(-|$)|python3)/.test(entry));
  return [...LINUX_PATHS, ...versioned];
}

/** The system and `wanted`, less `secret`, of which nothing shows even if it is wanted. */
export function viewOfHost(wanted: string[], secret: string[]): HostView {
  const named = [...systemPaths(), ...wanted];
  const settings = named.flatMap((folder) => SETTINGS_IN_INSTALLATION.map((file) => path.join(folder, file)));
  const secrets = realPaths([...secret, ...settings]);
  // A home is private, but toolchains inside it may show.
  const hidden = [...secrets, ...realPaths([os.homedir(), ...PRIVATE_SYSTEM_FOLDERS])];

  const visible: string[] = [];
  for (const candidate of realPaths(named).sort()) {
    const isSecret = secrets.some((folder) => isWithin(candidate, folder));
    if (!isSecret && !shows({ visible, hidden }, candidate)) visible.push(candidate);
  }

  const aliases = new Map<string, string>();
  for (const name of named.toSorted()) {
    const real = realPath(name);
    const isCovered = [...visible, ...aliases.keys()].some((folder) => isWithin(name, folder));
    if (real && !isCovered && shows({ visible, hidden }, real)) aliases.set(name, real);
  }

  const needsHiding = (file: string) => file !== "/" && shows({ visible, hidden }, path.dirname(file));
  return { visible, hidden: [...new Set(hidden)].filter(needsHiding), aliases };
}

/** The view as a plain list, in which a folder that holds something hidden is replaced by its other entries. */
export function withoutHidden({ visible, hidden }: HostView): string[] {
  const carve = (file: string): string[] => {
    if (hidden.includes(file)) return [];
    if (!hidden.some((secret) => isWithin(secret, file))) return [file];
    return listIfPresent(file)
      .filter((entry) => !fs.lstatSync(entry).isSymbolicLink())
      .flatMap(carve);
  };
  return visible.flatMap(carve);
}
