import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  reporter: "list",
  // The limits only catch hangs; they measure nothing.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.MILLWRIGHT_TEST_BROWSER, args: ["--disable-quic"] },
  },
});
