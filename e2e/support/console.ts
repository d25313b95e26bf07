// The built binary, running on a data folder of its own.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PASSWORD = "correct horse battery";
export const BINARY =
  process.env.QUEUEWRIGHT ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/queuewright");

export type Role = "viewer" | "editor" | "approver" | "admin";

export class Console {
  readonly folder = mkdtempSync(join(tmpdir(), "queuewright-"));
  url = "";
  /** Added to the server's own. */
  environment: Record<string, string> = {};
  /** All that it has printed. */
  output = "";
  private server?: ChildProcess;
  private readonly tokens = new Map<string, string>();

  /** Without a `queuewright.toml` among the files, it makes its samples. */
  async start(files: Record<string, string> = {}, options: string[] = []) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const server = spawn(BINARY, ["serve", "--data-dir", this.folder, "--listen", listen, ...options], {
      env: { ...process.env, ...this.environment },
    });
    this.server = server;
    this.output = "";
    this.url = await new Promise((started, failed) => {
      const listen = (chunk: Buffer) => {
        this.output += chunk;
        const address = /running at (\S+)\n/.exec(this.output)?.[1];
        if (address) started(address);
      };
      server.stdout.on("data", listen);
      server.stderr.on("data", listen);
      server.on("error", failed).on("exit", () => failed(new Error(this.output)));
    });
  }

  async stop() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  /** The server's resident memory, in bytes. */
  memory() {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.server?.pid}/status`, "utf8"))?.[1]) * 1024;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
  }

  command(words: string[], input = "") {
    return execFileSync(BINARY, [...words, "--data-dir", this.folder], { input, stdio: "pipe" })
      .toString()
      .trim();
  }

  /** Each user is named after their role, and made when first needed. */
  user(role: Role) {
    let token = this.tokens.get(role);
    if (!token) {
      this.command(["user", "add", role, "--role", role, "--password-stdin"], PASSWORD);
      token = this.command(["token", "create", role]);
      this.tokens.set(role, token);
    }
    return token;
  }

  async api(role: Role, method: string, path: string, body?: unknown) {
    const headers = { authorization: `Bearer ${this.user(role)}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async propose(cluster: string, title: string, edits: unknown[], role: Role = "editor"): Promise<number> {
    const { revision } = await this.api(role, "GET", `/clusters/${cluster}/config`);
    return (await this.api(role, "POST", `/clusters/${cluster}/changes`, { title, base: revision, edits })).id;
  }
}
