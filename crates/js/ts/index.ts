import { requireLoaded } from "./load.js";
import type { CheckOptions, PlanOptions, PreflightOptions, ReviewOptions, Settings } from "./options.js";
import type { Plan, Preflight, Report, RuleInfo, Verdict } from "./types.js";
import * as wasm from "./wasm/statusguard.js";

export { init, init as default } from "./load.js";
export type * from "./kinds.js";
export type * from "./options.js";
export type * from "./pool-status.js";
export type * from "./types.js";

/**
 * Judges an AdmissionReview, or the bare request in one, as the policy does.
 * @param request An object, or its JSON text.
 * @throws Error if it is no admission request, or the settings are invalid.
 */
export function review(request: object | string, settings?: Settings | null, options?: ReviewOptions): Verdict {
  const text = typeof request === "string" ? request : toJson("request", request);
  return call(() => wasm.review(text, toJson("settings", settings ?? null), toJson("options", options ?? {}))) as Verdict;
}

/**
 * Judges the manifests or dumps in some YAML or JSON.
 * @throws Error with the line and the cause of each fault in the text.
 */
export function check(text: string, options?: CheckOptions): Report {
  return call(() => wasm.check(requireText(text), toJson("options", options ?? {}))) as Report;
}

/**
 * Shows where each pool's update stands, from a dump of pools and nodes in YAML or JSON. With
 * `apply` or `delete`, it shows the pools after that change; the dump then needs the MachineConfigs.
 * With `old` and `apply`, the dump may be `null`, and the answer is then from those two alone.
 * @throws Error if a text has a fault, or the dump has no pool, or a pool that cannot be planned.
 */
export function plan(text: string | null, options?: PlanOptions): Plan {
  const isFromGit = text === null && options?.old !== undefined;
  return call(() => wasm.plan(isFromGit ? undefined : requireText(text), toJson("options", options ?? {}))) as Plan;
}

/**
 * Says whether an update would start now, and finish, from a dump of a cluster in YAML or JSON.
 * @throws Error if the text has a fault, or no ClusterVersion.
 */
export function preflight(text: string, options?: PreflightOptions): Preflight {
  return call(() => wasm.preflight(requireText(text), toJson("options", options ?? {}))) as Preflight;
}

/** Every rule, with its default level, reason, example and remedy. */
export function rules(): RuleInfo[] {
  return call(wasm.rules) as RuleInfo[];
}

function call(entry: () => string): unknown {
  requireLoaded();
  return JSON.parse(entry());
}

// The generated glue would read any other type as if it were a string.
function requireText(text: unknown): string {
  if (typeof text !== "string") {
    throw new TypeError(`text must be a string, not ${text === null ? "null" : typeof text}`);
  }
  return text;
}

function toJson(name: string, value: unknown): string {
  if (typeof value !== "object") {
    throw new TypeError(`${name} must be an object, not ${typeof value}`);
  }
  return requireText(JSON.stringify(value));
}
