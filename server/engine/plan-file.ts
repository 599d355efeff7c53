import { z } from "zod";
import { messageOf, Problem } from "@/server/core/errors";
import { type Plan, planSchema } from "./plan";

const MAX_PLAN_BYTES = 5 * 1024 * 1024;

const oneOrMany = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.unknown());
const looseLists = z.looseObject({ setup: oneOrMany.optional(), checks: oneOrMany.optional() });

export function describeFaults(error: z.ZodError): string {
  const faults = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  return faults.slice(0, 10).join("\n");
}

function parseJson(bytes: Uint8Array): unknown {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Problem("invalid", "The plan is not UTF-8 text. Save it as UTF-8.");
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? Number.NaN);
    const line = Number.isNaN(position) ? "" : ` on line ${text.slice(0, position).split("\n").length}`;
    const cause = messageOf(error).replace(/\s+/g, " ");
    const advice = "It must be one object, without comments, trailing commas or a code fence around it.";
    throw new Problem("invalid", `The plan is not valid JSON${line} (${cause}). ${advice}`);
  }
}

/** Reads a plan that a person wrote. One command may stand in place of a list of them. */
export function readPlanFile(bytes: Uint8Array): Plan {
  if (bytes.length > MAX_PLAN_BYTES)
    throw new Problem("invalid", "The plan is over 5 MB. Split it into missions.");
  const json = parseJson(bytes);
  const plan = planSchema.safeParse(looseLists.safeParse(json).data ?? json, {
    error: (issue) => (issue.input === undefined ? "is missing" : undefined),
  });
  if (!plan.success) throw new Problem("invalid", `The plan cannot be used:\n${describeFaults(plan.error)}`);
  return plan.data;
}
