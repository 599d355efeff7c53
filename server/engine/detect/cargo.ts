import { z } from "zod";
import { checksOf, type Detector } from "./root";

const allMembersSchema = z.object({ workspace: z.object({ "default-members": z.never().optional() }) });

export const detectCargo: Detector = async (root) => {
  if (!root.has("Cargo.toml")) return null;
  const coversAllMembers = allMembersSchema.safeParse(await root.manifest("Cargo.toml")).success;
  const options = (coversAllMembers ? " --workspace" : "") + (root.has("Cargo.lock") ? " --locked" : "");
  // Only packages from outside the repository have a source. Without a lockfile, fetching would write one.
  const fetches = /^source = /m.test(await root.text("Cargo.lock"));
  return {
    setup: fetches ? ["cargo fetch --locked"] : [],
    // Tests may be in any source file or comment, so it is left to Cargo's count to say that there are none.
    checks: checksOf({ build: `cargo build${options}`, test: `cargo test${options}` }),
  };
};
