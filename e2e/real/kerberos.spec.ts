import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { BINARY, ROOT } from "../support/console.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";

let kdc: Rig;
let yarn: Rig;
test.beforeEach(() => {
  [kdc, yarn] = [new Rig("kerberos"), new Rig("yarn")];
  kdc.run("up");
  yarn.run("up", "capacity", join(ROOT, "schema/samples/capacity-scheduler.xml"), "--kerberos", kdc.folder);
});
test.afterEach(() => {
  for (const rig of [yarn, kdc]) rig.remove();
});

const entry = (keys: string) =>
  `[clusters.hadoop]\nscheduler = "capacity"\nurls = ["http://localhost:8088"]\n${keys}\n`;

// Takes a binary built with `--features kerberos`.
test("with a keytab alone, the console changes a ResourceManager that demands SPNEGO", async ({ app }) => {
  const holding = (keytab: string) => ({
    KRB5_CONFIG: join(kdc.folder, "krb5.conf"),
    KRB5CCNAME: "MEMORY:queuewright",
    KRB5_CLIENT_KTNAME: join(kdc.folder, `${keytab}.keytab`),
  });
  const doctor = (keys: string, keytab: string) => {
    app.write("queuewright.toml", entry(keys));
    return spawnSync(BINARY, ["doctor", "--data-dir", app.folder], { env: holding(keytab) }).stdout.toString();
  };
  expect(doctor('user = "yarn"', "yarn")).toMatch(/401.*set `kerberos = true`/s);
  expect(doctor("kerberos = true", "missing")).toMatch(/Cannot get a Kerberos ticket.*KRB5_CLIENT_KTNAME/s);
  expect(doctor('kerberos = true\nuser = "yarn"', "analyst")).toContain("Cannot get a Kerberos ticket");
  expect(doctor('kerberos = true\nuser = "yarn@RIG.TEST"', "yarn")).toContain("Everything works");

  app.environment = holding("yarn");
  await app.start({ "queuewright.toml": entry("kerberos = true") });
  await expect.poll(async () => (await app.api("editor", "GET", "/clusters/hadoop")).live).toBeTruthy();
  const edit = { op: "set", queue: "root.default", field: "maximum-applications", value: "77" };
  const change = await app.propose("hadoop", "Fewer applications", [edit]);
  await makeLive(app, change);
  expect(yarn.run("api", "GET", "scheduler")).toContain('"maxApplications":77');
});
