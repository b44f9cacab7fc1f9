// Runs in Node and in the browser, and returns what the package did, for the test to judge.
export function exercise(statusguard, { cases, dump, manifest, change, troubled, alerts }) {
  const thrown = (call) => {
    try {
      return `returned ${JSON.stringify(call())}`;
    } catch (error) {
      return error instanceof Error ? error.message : "threw something that is no Error";
    }
  };
  const { check, plan, preflight, review, rules } = statusguard;
  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`);
  const largePages = JSON.stringify({
    apiVersion: "machineconfiguration.openshift.io/v1",
    kind: "MachineConfig",
    metadata: { name: "60-a" },
    spec: { kernelType: "64k-pages" },
  });
  // The errors come first, so the rest shows that the module still works after them.
  const errors = [
    () => review("{"),
    () => review({}),
    () => review(undefined),
    () => review(cases[0].review, { mod: "warn" }),
    () => check(42),
    () => check("a: 1\na: 2", { file: "x.yaml" }),
    () => check("", { denyWarning: true }),
    () => check("", { release: "latest" }),
    () => check("", { replace: true }),
    () => check("", { old: "" }),
    () => check("[".repeat(100_000)),
    () => check(`${"- ".repeat(100_000)}a`),
    () => check(["l0: &l0 a", ...levels].join("\n")),
    () => plan("{apiVersion: v1, kind: Pod}"),
    () => plan("", { old: change.config, apply: change.config }),
    () => plan(dump, { apply: "" }),
    () => plan(dump, { replace: true }),
    () => plan(dump, { apply: "a: 1\na: 2" }),
    () => preflight("{apiVersion: v1, kind: Pod}"),
    () => preflight(troubled, { to: "latest" }),
    () => preflight(troubled, { alerts: '{"status": "success"}' }),
    () => preflight(troubled, { waive: ["drain-budget"] }),
  ].map(thrown);
  return {
    errors,
    verdicts: cases.map(({ review: request, settings }) => review(request, settings)),
    fromText: review(JSON.stringify(cases[0].review.request)),
    report: check(manifest, { file: "<stdin>", old: dump }),
    excused: check(manifest, { old: dump, as: "me", asGroups: ["statusguard-break-glass"] }).allowed,
    strict: check(manifest, { denyWarnings: true }).allowed,
    byRelease: ["4.14", "4.15"].map((release) => check(largePages, { release }).allowed),
    plan: plan(dump),
    applied: plan(change.dump, { apply: change.config }),
    fromGit: plan(null, { old: change.config, apply: manifest, release: "4.18" }),
    deleted: plan(change.dump, { delete: change.dump }).change.deletedPools,
    preflight: preflight(troubled, { to: "4.19.2", file: "<stdin>" }),
    waived: preflight(troubled, { alerts, waive: ["drain-budget=shop/db"] })
      .findings.filter(({ rule, waived }) => waived || rule === "alert-firing")
      .map(({ rule, level }) => [rule, level]),
    readyInWarnMode: preflight(troubled, { settings: { mode: "warn" } }).ready,
    rules: rules(),
  };
}
