import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM ??
  execSync("command -v chromium || command -v chromium-browser || command -v google-chrome || true").toString().trim();

export default defineConfig({
  outputDir: "test-results",
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium || undefined, args: ["--disable-gpu", "--disable-quic"] },
  },
  projects: [
    { name: "local", testDir: "tests", fullyParallel: true, workers: 2 },
    // Real schedulers have fixed ports.
    { name: "real", testDir: "real", workers: 1, timeout: 240_000 },
    { name: "bench", testDir: "bench", workers: 1, timeout: 600_000 },
  ],
  workers: 2,
});
