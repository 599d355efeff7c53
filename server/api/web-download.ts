import contentDisposition from "content-disposition";
import { redirect } from "next/navigation";
import { may } from "@/server/core/permissions";
import { scopeFor } from "@/server/core/scope";
import { zipLandedCode } from "@/server/modules/missions";
import { webContext } from "./web-auth";
import { signInPath } from "./web-paths";
import { refusal, streamed } from "./web-responses";

export async function serveDownload(missionId: string): Promise<Response> {
  const { runtime, actor } = await webContext();
  if (!actor || !may(actor, "view")) redirect(signInPath(`/missions/${missionId}`));
  try {
    const { name, zip } = await zipLandedCode(scopeFor(runtime, actor.teamId), missionId);
    // A project's name may hold slashes, of which a file name would keep only what follows the last.
    const fileName = name.replace(/[\\/\p{Cc}]/gu, "-");
    return streamed(zip, {
      "Content-Type": "application/zip",
      "Content-Disposition": contentDisposition(fileName),
    });
  } catch (error) {
    return refusal(error);
  }
}
