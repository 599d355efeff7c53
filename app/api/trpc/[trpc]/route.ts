export { serveTrpc as GET, serveTrpc as POST } from "@/server/api/web-trpc";
