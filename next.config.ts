import type { NextConfig } from "next";
import createNextIntlPlugin from "next-intl/plugin";

const SECURITY_HEADERS = {
  "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'self'; object-src 'none'",
  "X-Content-Type-Options": "nosniff",
  // The set-up link has its token in the query, which this keeps out of every Referer.
  "Referrer-Policy": "strict-origin",
};

const config: NextConfig = {
  // Compression would hold back the events of a stream.
  compress: false,
  poweredByHeader: false,
  // People wait for the first build, and CI runs the type checker itself.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
  headers: async () => [
    { source: "/:path*", headers: Object.entries(SECURITY_HEADERS).map(([key, value]) => ({ key, value })) },
  ],
};

export default createNextIntlPlugin("./components/messages/request.ts")(config);
