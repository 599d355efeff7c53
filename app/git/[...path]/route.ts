import { serveClone } from "@/server/api/web-clone";

async function handle(request: Request, { params }: { params: Promise<{ path: string[] }> }) {
  return serveClone(request, (await params).path);
}

export { handle as GET, handle as POST };
