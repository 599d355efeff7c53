import { Problem } from "@/server/core/errors";

export const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Variables reach a command as lines of its script, so that no launcher on the host ever has them set. */
export function exportLines(env: Record<string, string>): string[] {
  return Object.entries(env).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name) || value.includes("\0")) {
      throw new Problem("invalid", `${JSON.stringify(name)} is no variable name, or its value is not text.`);
    }
    return `export ${name}=${quote(value)}`;
  });
}
