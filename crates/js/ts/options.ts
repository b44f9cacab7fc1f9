// What callers give. What they get back is in types.ts, which is generated.
import type { Kind } from "./kinds.js";
import type { Level } from "./types.js";

/** A user or a group, whose name may end in `*`, for some kinds or for all. */
export type Writer = ({ user: string; group?: never } | { group: string; user?: never }) & {
  /** Guarded kinds, or kinds that `otherKinds` lists. */
  kinds?: readonly (Kind | (string & {}))[];
};

/** A kind to guard against dropped writes. `group` and `kind` may each be `"*"`. */
export interface OtherKind {
  /** The API group, which is `""` for the core group. */
  group: string;
  kind: string;
  /** Whether the kind has `/status`. If this is left out, its CRD says. */
  statusSubresource?: boolean;
}

/** The policy's settings. */
export interface Settings {
  mode?: "enforce" | "warn";
  /** A level for any rule id. `false` means `off`. */
  rules?: Readonly<Record<string, Level | false>>;
  enforceOnControllers?: boolean;
  statusWriters?: readonly Writer[];
  controllers?: readonly Writer[];
  breakGlassGroup?: string;
  /** Lets the policy read other objects. In this package, giving `old` does that. */
  lookups?: boolean;
  otherKinds?: readonly OtherKind[];
}

/** The flags of `statusguard review`. */
export interface ReviewOptions {
  /** A dump of the live objects, in YAML or JSON. It answers the rules' lookups. */
  old?: string;
}

/** The flags of `statusguard check`. */
export interface CheckOptions {
  /** The name to give the text in the report and in errors. */
  file?: string;
  settings?: Settings | null;
  /** A dump of the live objects, or the earlier manifests: each manifest is judged as an update of its partner, with lookups. */
  old?: string;
  /** Replace the live object, instead of merging the manifest over it. */
  replace?: boolean;
  /** The writer's name. */
  as?: string;
  /** The writer's groups. */
  asGroups?: readonly string[];
  denyWarnings?: boolean;
  /** Throw for whatever would be left unchecked. */
  strict?: boolean;
  /** Judge an export that has a `uid` as a write, not as a stored object. */
  asManifest?: boolean;
  /** The release that the cluster is on, such as `4.18`. */
  release?: string;
}

/** The change to plan, as in the flags of `statusguard plan`. */
export interface PlanOptions {
  /** The manifests as they were. The change is then what a pruning sync does to get from these to `apply`. */
  old?: string;
  /** Manifests to create or update, in YAML or JSON. */
  apply?: string;
  /** Manifests of the objects to delete. */
  delete?: string;
  /** Replace the live object, instead of merging the manifest over it. */
  replace?: boolean;
  /** The release that the cluster is on, such as `4.18`. */
  release?: string;
  /** A maintenance window that the rollout should fit, such as `4h`. It needs a dump. */
  window?: string;
  /** The policy's settings, which give the plan's findings their levels. */
  settings?: Settings | null;
}

/** The flags of `statusguard preflight`. */
export interface PreflightOptions {
  /** The version to update to, such as `4.19.2`, or `4.19` for the newest that is offered. */
  to?: string;
  /** The answer of Prometheus' `/api/v1/alerts`, as JSON text. */
  alerts?: string;
  /** Blockers to turn into warnings, each as `RULE=[NAMESPACE/]NAME`. */
  waive?: readonly string[];
  /** A maintenance window that the update should fit, such as `4h`. */
  window?: string;
  /** The name to give the text in the report and in errors. */
  file?: string;
  settings?: Settings | null;
}
