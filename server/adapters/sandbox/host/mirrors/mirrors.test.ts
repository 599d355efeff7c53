import path from "node:path";
import * as toml from "smol-toml";
import { expect, test, vi } from "vitest";
import YAML from "yaml";
import { freshHost, writeFiles } from "../../contract/harness";
import { readMirrors } from ".";

const TOKEN = "yellow-bird";
const at = (name) => `https://user:${TOKEN}@${name}.test`;

function read(files, env = {}) {
  writeFiles(freshHost().home, files);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const settings = readMirrors("/ca.pem", undefined);
  expect(JSON.stringify(settings)).not.toContain(TOKEN);
  return { ...settings, hosts: settings.urls.map((url) => url.host) };
}

test("npm: scopes, variables in values, and the environment before the file", () => {
  const { homeFiles, hosts, env, caFiles } = read(
    {
      ".npmrc": `registry=${at("old")}\n@team:registry=https://\${HOST}/npm/\n_auth=${TOKEN}\ncafile=/own.pem`,
    },
    { NPM_CONFIG_REGISTRY: `${at("npm")}/?key=${TOKEN}`, HOST: "scoped.test" },
  );
  expect(homeFiles[".npmrc"]).toContain(
    "registry=https://npm.test\n@team:registry=https://scoped.test/npm/\n",
  );
  expect(homeFiles[".npmrc"]).toContain("cafile=/ca.pem");
  expect(caFiles).toContain("/own.pem");
  expect(env.COREPACK_NPM_REGISTRY).toBe("https://npm.test");
  expect(hosts).not.toContain("old.test");
});

test("Yarn, old and new", () => {
  const scope = { npmRegistryServer: at("scoped"), npmAuthToken: TOKEN };
  const { homeFiles } = read({
    ".yarnrc": `registry "${at("classic")}"`,
    ".yarnrc.yml": YAML.stringify({ npmRegistryServer: "http://yarn.test", npmScopes: { team: scope } }),
  });
  expect(homeFiles[".yarnrc"]).toBe('registry "https://classic.test"\n');
  expect(YAML.parse(homeFiles[".yarnrc.yml"])).toEqual({
    npmRegistryServer: "http://yarn.test",
    npmScopes: { team: { npmRegistryServer: "https://scoped.test" } },
    unsafeHttpWhitelist: ["yarn.test"],
  });
});

test("pip: values over several lines, and either separator; uv follows it", () => {
  const { env, caFiles } = read({
    ".config/pip/pip.conf": `[global]\nindex_url: ${at("pip")}/simple\n# note\nextra-index-url =\n  ${at("a")}\n  ${at("b")}\nfind-links = /wheels\ncert = /pip.pem\n`,
  });
  expect(env).toMatchObject({
    PIP_INDEX_URL: "https://pip.test/simple",
    PIP_EXTRA_INDEX_URL: "https://a.test https://b.test",
    PIP_FIND_LINKS: "file:///wheels",
    UV_DEFAULT_INDEX: "https://pip.test/simple",
  });
  expect(caFiles).toContain("/pip.pem");
});

test("uv: its own indexes", () => {
  const index = [{ url: at("extra") }, { url: at("uv"), default: true }];
  const { env } = read({ ".config/uv/uv.toml": toml.stringify({ index }) });
  expect(env).toMatchObject({ UV_DEFAULT_INDEX: "https://uv.test", UV_INDEX: "https://extra.test" });
});

test("Go: a list of proxies keeps its separators", () => {
  const { env, hosts } = read({ ".config/go/env": `GOPROXY=${at("go")}|second.test,direct\nGOSUMDB=off\n` });
  expect(env).toMatchObject({ GOPROXY: "https://go.test|https://second.test,direct", GOSUMDB: "off" });
  expect(hosts).toEqual(expect.arrayContaining(["go.test", "second.test"]));
});

test("Cargo: source replacement and registries", () => {
  const config = (address, more = {}) => ({
    source: { "crates-io": { "replace-with": "own" } },
    registries: { own: { index: `sparse+${address}/index/`, ...more } },
  });
  const { homeFiles } = read({ ".cargo/config.toml": toml.stringify(config(at("cargo"), { token: TOKEN })) });
  expect(toml.parse(homeFiles[".cargo/config.toml"])).toEqual(config("https://cargo.test"));
});

test("Maven: mirrors without servers; Gradle follows it unless it has its own", () => {
  const files = {
    ".m2/settings.xml": `<settings><servers><server><password>${TOKEN}</password></server></servers>
      <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${at("maven")}/all</url></mirror></mirrors></settings>`,
  };
  const { homeFiles } = read(files);
  expect(homeFiles[".m2/settings.xml"]).toMatch(/<mirrorOf>\*<\/mirrorOf>\s*<url>https:\/\/maven.test\/all</);
  expect(homeFiles[".gradle/init.d/mirror.gradle"]).toContain('"https://maven.test/all"');

  const script = `maven { url = uri("https://gradle.test/all"); credentials { password = "${TOKEN}" } }`;
  const own = read({ ...files, ".gradle/init.d/company.gradle.kts": script });
  expect(own.homeFiles[".gradle/init.d/mirror.gradle"]).toContain('"https://gradle.test/all"');
});

test("NuGet: sources without their credentials", () => {
  const { homeFiles } = read({
    ".nuget/NuGet/NuGet.Config": `<configuration>
      <packageSources><clear /><add key="own" value="https://nuget.test/index.json" /></packageSources>
      <packageSourceCredentials><own><add key="ClearTextPassword" value="${TOKEN}" /></own></packageSourceCredentials>
    </configuration>`,
  });
  expect(homeFiles[".nuget/NuGet/NuGet.Config"]).toContain(
    '<add key="own" value="https://nuget.test/index.json"/>',
  );
});

test("a broken file is named, and not quoted", () => {
  const { home } = freshHost();
  writeFiles(home, { ".cargo/config.toml": `token = ${TOKEN}` });
  const file = path.join(home, ".cargo/config.toml");
  expect(() => readMirrors("/ca.pem", undefined)).toThrow(
    expect.objectContaining({ message: `Cannot read the package settings in ${file}. Correct the file.` }),
  );
});
