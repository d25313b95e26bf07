// Real schedulers, through the scripts in e2e/rig. They run only under e2e/rig/isolated.sh.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./console.ts";

export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), "queuewright-rig-"));

  constructor(private readonly script: "yunikorn" | "yarn" | "kerberos") {}

  run(command: string, ...words: string[]) {
    return execFileSync(join(ROOT, `e2e/rig/${this.script}.sh`), [command, this.folder, ...words]).toString();
  }

  /** Returns the file's path. */
  write(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }

  remove() {
    this.run("down");
    rmSync(this.folder, { recursive: true });
  }
}

export const YUNIKORN = "http://127.0.0.1:9080";

export const yunikornEntry = (rig: Rig) => `[clusters.spark]
scheduler = "yunikorn"
url = "${YUNIKORN}"
namespace = "yunikorn"
kubeconfig = "${rig.folder}/console.kubeconfig"
`;
