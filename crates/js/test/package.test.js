// Tests the packed tarball, installed in an empty project, against the command's answers.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { outcome } from "./cases.js";
import { exercise } from "./exercise.js";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const read = (path) => fs.readFileSync(join(root, path), "utf8");
const project = fs.mkdtempSync(join(tmpdir(), "statusguard-"));
const inProject = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
const write = (name, text) => fs.writeFileSync(join(project, name), text);
after(() => fs.rmSync(project, { recursive: true }));

write("package.json", '{"type": "module"}');
const tarball = inProject("npm", "pack", "--silent", join(root, "pkg")).trim();
inProject("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);

const cases = Object.entries(JSON.parse(read("e2e-tests/cases/expected.json"))).map(([name, label]) => {
  return { name, ...label, review: JSON.parse(read(`e2e-tests/cases/${name}.json`)) };
});
const change = { dump: read("examples/idle-cluster.yaml"), config: read("examples/chrony.yaml") };
const planChange = ["plan", "examples/idle-cluster.yaml", "--apply=examples/chrony.yaml"];
const troubled = read("examples/troubled-cluster.yaml");
const alerts = read("examples/alerts.json");
const input = { cases, change, troubled, alerts, dump: read("examples/cluster.yaml"), manifest: read("examples/downgrade.yaml") };

function command(args, stdin) {
  const program = process.env.STATUSGUARD ?? assert.fail("run this through `make npm-test`");
  return JSON.parse(spawnSync(program, [...args, "--format=json"], { cwd: root, input: stdin }).stdout);
}

const commandVerdicts = cases.map(({ name, settings }) =>
  command(["review", `e2e-tests/cases/${name}.json`, "--settings=-"], JSON.stringify(settings ?? null)),
);

const rulesAt = ({ findings }, level) => [...new Set(findings.filter((f) => f.level === level).map((f) => f.rule))].sort();

function assertRight(results) {
  assert.deepEqual(results.errors, [
    "<input>:1: invalid JSON: EOF while parsing an object at line 1 column 1",
    "<input>: the request has no readable kind",
    "request must be an object, not undefined",
    'settings: unknown key "mod"; did you mean "mode"?',
    "text must be a string, not number",
    'x.yaml:2: duplicate key "a", first on line 1; keep one, or separate documents with ---',
    "options: unknown field `denyWarning`, expected one of `file`, `settings`, `old`, `replace`, `as`, `asGroups`, `denyWarnings`, `strict`, `asManifest`, `release`",
    'options: "latest" is no release; write one such as 4.18, 4.18.5 or 4.18-okd',
    "options: replace needs old",
    "<old>: is empty; did the command that writes it fail?",
    "<input>:1: is nested over the limit of 100 levels",
    "<input>:1: is nested over the limit of 100 levels",
    "<input>:16: has aliases that expand over the limit of 4 MiB",
    "the input: has no MachineConfigPool; give the output of oc get mcp,nodes -o yaml",
    "<input>: is empty; did the command that writes it fail?",
    "<apply>: is empty; did the command that writes it fail?",
    "options: replace needs apply",
    '<apply>:2: duplicate key "a", first on line 1; keep one, or separate documents with ---',
    "the input: has no ClusterVersion; give the output of oc get clusterversion,co,mcp,nodes -o yaml",
    'the target: "latest" is no version; give one such as 4.19.2, or a minor such as 4.19',
    "<alerts>: is not a list of alerts from Prometheus' /api/v1/alerts: it has no data",
    'the waiver "drain-budget": is not RULE=[NAMESPACE/]NAME, such as drain-budget=shop/db',
  ]);
  for (const [index, { name, allowed, deny, warn }] of cases.entries()) {
    const verdict = results.verdicts[index];
    assert.deepEqual([verdict.allowed, rulesAt(verdict, "deny"), rulesAt(verdict, "warn")], [allowed, deny, warn], name);
  }
  assert.deepEqual(results.verdicts, commandVerdicts);
  assert.deepEqual(results.fromText, commandVerdicts[0]);
  assert.deepEqual(results.report, command(["check", "-", "--old=examples/cluster.yaml"], input.manifest));
  assert.deepEqual([results.report.allowed, results.excused, results.strict], [false, true, false]);
  assert.deepEqual(results.byRelease, [false, true]);
  assert.deepEqual(results.plan, command(["plan", "examples/cluster.yaml"]));
  assert.deepEqual(results.applied, command(planChange));
  assert.deepEqual([results.applied.change.reboots, results.deleted], [true, ["master", "worker"]]);
  const fromGit = command(["plan", "--old=examples/chrony.yaml", "--apply=examples/downgrade.yaml", "--release=4.18"]);
  assert.deepEqual([results.fromGit.change, results.fromGit.pools], [fromGit.change, fromGit.pools]);
  assert.equal(results.fromGit.change.reboots, true);
  assert.deepEqual(results.preflight, command(["preflight", "-", "--to=4.19.2"], troubled));
  assert.deepEqual([results.preflight.ready, results.readyInWarnMode], [false, true]);
  assert.deepEqual(results.waived, [["alert-firing", "warn"], ["drain-budget", "warn"]]);
  assert.deepEqual(results.rules, command(["explain"]));
}

test("in Node, with no init", async () => {
  write("entry.js", 'export * from "statusguard";');
  assertRight(exercise(await import(pathToFileURL(join(project, "entry.js"))), input));
});

const browsers = ["chromium", "chromium-browser", "google-chrome"];
const onPath = process.env.PATH.split(delimiter).flatMap((folder) => browsers.map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => fs.existsSync(path));
const skip = !executablePath && "needs chromium, or a browser's path in CHROMIUM";

test("in a browser, after init", { skip }, async (t) => {
  fs.copyFileSync(new URL("exercise.js", import.meta.url), join(project, "exercise.js"));
  const server = createServer(({ url }, response) => {
    const type = { js: "text/javascript", wasm: "application/wasm" }[url.split(".").pop()];
    response.setHeader("content-type", type ?? "text/html");
    response.end(type ? fs.readFileSync(join(project, url)) : "<!doctype html>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);

  const { early, results } = await page.evaluate(async (input) => {
    const statusguard = await import("/node_modules/statusguard/index.js");
    const early = await (async () => statusguard.rules())().catch((error) => error.message);
    await statusguard.init();
    return { early, results: (await import("/exercise.js")).exercise(statusguard, input) };
  }, input);
  assert.equal(early, "statusguard is not loaded: await init() first");
  assertRight(results);
});

test("each scene gets its verdict from its dump, as from the command", async () => {
  write("scenes.js", 'export * from "statusguard";');
  const { review, check } = await import(pathToFileURL(join(project, "scenes.js")));
  const folders = ["e2e-tests/scenes", "e2e-tests/kind-scenes"];
  const scenes = folders.flatMap((folder) => fs.readdirSync(join(root, folder)).map((name) => `${folder}/${name}`));
  assert.ok(scenes.length > 50);
  for (const scene of scenes) {
    const { allowed, deny, warn, settings } = JSON.parse(read(`${scene}/expected.json`));
    const options = settings.lookups ? { old: read(`${scene}/cluster.json`) } : {};
    const verdict = review(read(`${scene}/request.json`), settings, options);
    // A scene does not list the forecasts. They are compared with the command's below.
    const warnings = rulesAt(verdict, "warn").filter((rule) => !["change-reboots", "change-drains"].includes(rule));
    assert.deepEqual([verdict.allowed, rulesAt(verdict, "deny"), warnings], [allowed, deny, warn], scene);
    const old = settings.lookups ? [`--old=${scene}/cluster.json`] : [];
    assert.deepEqual(verdict, command(["review", `${scene}/request.json`, ...old, "--settings=-"], JSON.stringify(settings)));
  }
  const scene = "e2e-tests/scenes/pool-created-over-infra";
  const pool = JSON.stringify(JSON.parse(read(`${scene}/request.json`)).request.object);
  assert.deepEqual(rulesAt(check(pool, { old: read(`${scene}/cluster.json`) }).objects[0], "deny"), ["pool-overlap"]);
});

test("each labelled case that needs no folder gets its exit code and its rules", async () => {
  write("cases.js", 'export * from "statusguard";');
  const statusguard = await import(pathToFileURL(join(project, "cases.js")));
  for (const table of ["check-cases.json", "plan-cases.json", "preflight-cases.json"]) {
    const labelled = Object.entries(JSON.parse(read(`e2e-tests/${table}`)));
    const ran = labelled.map(([name, label]) => [name, label, outcome(statusguard, label)]).filter(([, , got]) => got);
    assert.ok(ran.length > 0, table);
    for (const [name, { exit, rules }, got] of ran) {
      assert.deepEqual(got, { exit, rules: rules.toSorted() }, `${table}: ${name}`);
    }
  }
});

test("the README's example runs", () => {
  write("readme.js", read("crates/js/README.md").match(/```js\n(.*?)```/s)[1]);
  assert.match(inProject(process.execPath, "readme.js"), /^5: \[pool-max-unavailable-invalid\] /);
});

test("the types fit the real results, reject misuse, and have no any", async () => {
  const installed = join(project, "node_modules/statusguard");
  for (const file of fs.readdirSync(installed, { recursive: true }).filter((name) => name.endsWith(".d.ts"))) {
    const code = fs.readFileSync(join(installed, file), "utf8").replace(/\/\*.*?\*\//gs, "");
    assert.doesNotMatch(code, /\bany\b/, file);
  }
  const literal = (value) => JSON.stringify(value, (key, field) => (key === "errors" ? undefined : field));
  write(
    "consumer.ts",
    `import { check, plan as planOf, review, type Plan, type Preflight, type Report, type RuleInfo, type Verdict } from "statusguard";
    export const verdicts: Verdict[] = ${literal(commandVerdicts)};
    export const report: Report = ${literal(command(["check", "examples"]))};
    export const plan: Plan = ${literal(command(["plan", "examples/cluster.yaml"]))};
    export const changed: Plan = ${literal(command(planChange))};
    export const plans: Plan[] = [planOf("", { apply: "" })];
    export const preflight: Preflight = ${literal(command(["preflight", "-", "--to=4.19.2"], troubled))};
    export const rules: RuleInfo[] = ${literal(command(["explain"]))};
    export const line: number = check("").objects[0].findings[0].line;
    // @ts-expect-error
    review({}, { mode: "monitor" });`,
  );
  const tsc = join(root, "crates/js/node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, ["--strict", "--noEmit", "--module", "nodenext", "consumer.ts"], { cwd: project });
  assert.equal(status, 0, String(stdout));
});
