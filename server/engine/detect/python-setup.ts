import { join } from "shlex";
import type { PythonProject } from "./python-project";
import type { Root } from "./root";

const CREATE_VENV = "python3 -m venv .venv";
const PIP_INSTALL = ".venv/bin/python -m pip install";
const TOOLS = "$HOME/.python-tools";

/** One way to fill `.venv`. */
export interface Installer {
  commands: string[];
  /** The requirements that the commands are known to install. */
  requirements: string[];
  /** The start of a command that installs one more package. */
  add: string;
}

/** The machine's own copy of a tool, or else one that is installed under $HOME. */
function toolCommands(name: string) {
  const install = `python3 -m venv "${TOOLS}" && "${TOOLS}/bin/pip" install ${name}`;
  return { provide: `command -v ${name} || { ${install}; }`, run: `PATH="$PATH:${TOOLS}/bin" ${name}` };
}

const options = (option: string, values: string[]) => values.flatMap((value) => [option, value]);

function uv(project: PythonProject): Installer {
  const { provide, run } = toolCommands("uv");
  const selection = [
    ...(project.tool.uv.workspace ? ["--all-packages"] : []),
    ...options("--extra", project.extras),
    ...options("--group", project.groups),
  ];
  return {
    commands: [provide, `${run} ${join(["sync", "--locked", ...selection])}`],
    requirements: [...project.packageRequirements, ...project.groupRequirements],
    add: `${run} pip install`,
  };
}

function poetry(root: Root, project: PythonProject): Installer {
  const { provide, run } = toolCommands("poetry");
  const selection = [...options("--extras", project.extras), ...options("--with", project.groups)];
  const install = `POETRY_VIRTUALENVS_IN_PROJECT=true ${run} ${join(["install", "--no-interaction", ...selection])}`;
  return {
    // Poetry has no way to install without writing a lockfile.
    commands: [provide, root.has("poetry.lock") ? install : `${install} && rm -f poetry.lock`],
    requirements: [
      ...project.packageRequirements,
      ...project.groupRequirements,
      ...project.poetryRequirements,
    ],
    add: PIP_INSTALL,
  };
}

function pip(project: PythonProject): Installer {
  const { files, extras, packageRequirements, groupRequirements } = project;
  const installsItself = project.isPackage || project.isDynamic || project.isBroken;
  const itself = extras.length > 0 ? `.[${extras.join(",")}]` : ".";
  // Groups are spelled out, since pip reads them itself only from version 25.1.
  const listed = installsItself ? groupRequirements : [...packageRequirements, ...groupRequirements];
  const operands = [
    ...(installsItself ? ["-e", itself] : []),
    ...listed.filter((entry) => /^\w/.test(entry)),
  ];
  // A file with hashes cannot share a command with requirements that have none.
  const installs = [...files.map(({ path }) => ["-r", path]), ...(operands.length > 0 ? [operands] : [])];
  return {
    commands: [CREATE_VENV, ...installs.map((words) => `${PIP_INSTALL} ${join(words)}`)],
    requirements: [
      ...files.flatMap((file) => file.requirements),
      ...packageRequirements,
      ...groupRequirements,
    ],
    add: PIP_INSTALL,
  };
}

function installerFor(root: Root, project: PythonProject): Installer {
  if (root.has("uv.lock")) return uv(project);
  if (root.has("poetry.lock") || project.poetryRequirements.length > 0) return poetry(root, project);
  return pip(project);
}

/** Null for a project without dependencies, which must work where no package index can be reached. */
export function installerOf(root: Root, project: PythonProject): Installer | null {
  const installer = installerFor(root, project);
  const mayHaveMore = project.isDynamic || project.isBroken || Boolean(project.tool.uv.workspace);
  return installer.requirements.length > 0 || mayHaveMore ? installer : null;
}

export function installs(installer: Installer | null, name: string): boolean {
  const nameOf = (requirement: string) => /^[\w.-]+/.exec(requirement)?.[0].toLowerCase();
  return installer?.requirements.some((requirement) => nameOf(requirement) === name) ?? false;
}

/** Many projects use pytest without declaring it. */
export function setupCommands(installer: Installer | null, usesPytest: boolean): string[] {
  if (!usesPytest || installs(installer, "pytest")) return installer?.commands ?? [];
  if (installer) return [...installer.commands, `${installer.add} pytest`];
  return [`python3 -m pytest --version 2>/dev/null || { ${CREATE_VENV} && ${PIP_INSTALL} pytest; }`];
}
