import { serveDownload } from "@/server/api/web-download";

export async function GET(_: Request, { params }: { params: Promise<{ id: string }> }) {
  return serveDownload((await params).id);
}
