// Runs the command's labelled cases through the package, as far as it can: it takes texts, not folders.

/** The exit code and the rule ids that the package's answer stands for, or undefined if it cannot run the case. */
export function outcome(statusguard, { args: [command, ...args], files }) {
  const [paths, options] = [[], {}];
  let failsOnReboot = false;
  for (let at = 0; at < args.length; at++) {
    const name = args[at].replace(/^--/, "").replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
    if (!args[at].startsWith("--")) {
      paths.push(args[at]);
    } else if (name === "failOnReboot") {
      failsOnReboot = true;
    } else if (["denyWarnings", "strict", "replace", "asManifest"].includes(name)) {
      options[name] = true;
    } else if (["to", "release", "as"].includes(name)) {
      options[name] = args[++at];
    } else if (name === "waive") {
      (options.waive ??= []).push(args[++at]);
    } else if (["old", "apply", "delete", "alerts"].includes(name) && !(name in options) && isText(args[at + 1])) {
      options[name] = files[args[++at]];
    } else {
      return undefined;
    }
  }
  if (paths.length > 1 || !paths.every(isText)) {
    return undefined;
  }

  let report;
  try {
    report = statusguard[command](files[paths[0]] ?? null, options);
  } catch (error) {
    // A wrong option is this runner's fault, and must not pass for bad input.
    if (error instanceof TypeError || error.message.startsWith("options:")) throw error;
    return { exit: 2, rules: [] };
  }
  const findings = [report, ...(report.objects ?? [])].flatMap((part) => part.findings ?? []);
  const fails = command === "plan" ? failsOnReboot && report.change.reboots : !(report.allowed ?? report.ready);
  return { exit: fails === null || report.answer === "cannot-tell" ? 2 : Number(fails), rules: [...new Set(findings.map(({ rule }) => rule))].sort() };

  function isText(path) {
    return path in files && /\.(ya?ml|json)$/.test(path) && !path.endsWith("kustomization.yaml");
  }
}
