import type { Kind } from "./kinds.js";

export type { Kind };

/** What a finding does to the write. */
export type Level = "deny" | "warn" | "off";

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

/** One thing wrong with a write. */
export interface Finding {
  /** The rule's id. */
  rule: string;
  level: Exclude<Level, "off">;
  /** The field, such as `status.history[0].state`. */
  path: string;
  /** What is wrong, and what to do instead. */
  message: string;
  /** Why this is a warning although the rule's level is `deny`. */
  softened?: "break-glass" | "being-deleted" | "controller" | "automation" | "exported" | "warn-mode";
}

/** The answer to one admission request. */
export interface Verdict {
  allowed: boolean;
  findings: Finding[];
  /** With `old`: the kinds that a rule needed and the dump lacks. That rule found nothing. */
  notChecked?: string[];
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
}

/** A finding, with its line in the text. */
export interface LocatedFinding extends Finding {
  line: number;
  source: string;
}

/** The verdict on one object of a text. */
export interface ObjectReport {
  file: string;
  line: number;
  /** With `otherKinds`, it may also be any kind that the setting names. */
  kind: Kind;
  name: string;
  namespace?: string;
  /** The kind and name of the Template, policy or other object that it is embedded in. */
  within?: string;
  /** `unpaired` is a CREATE, because `old` has no partner for it. */
  judgedAs: "stored" | "create" | "unpaired" | "merge" | "replace";
  allowed: boolean;
  findings: LocatedFinding[];
}

/** The outcome of a check. */
export interface Report {
  allowed: boolean;
  objects: ObjectReport[];
  /** How many objects of other kinds were passed over. */
  skipped: number;
  /** How many files name no guarded kind, and so were not parsed. Only the command has files. */
  skippedFiles: number;
  /** How many objects are only named, or only forbidden or looked at by a policy. */
  notWrites: number;
  /** What holds a guarded kind and could not be judged, such as a template. */
  unchecked: { file: string; line?: number; message: string }[];
  /** The kinds that a rule needed and `old` lacks. That rule found nothing. */
  notChecked: string[];
  /** How many paths a pattern excluded, and how many findings a comment silenced. */
  ignored: { paths: number; findings: number };
}

/** One observation in a status. */
export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

/** A MachineConfigPool's status. Fields that the rules do not compute are kept as written. */
export interface PoolStatus {
  observedGeneration?: number;
  configuration: { name?: string; source?: { apiVersion?: string; kind?: string; name?: string }[] };
  machineCount: number;
  updatedMachineCount: number;
  readyMachineCount: number;
  unavailableMachineCount: number;
  degradedMachineCount: number;
  conditions: Condition[];
  [field: string]: unknown;
}

/** One pool's progress and next steps. */
export interface PoolPlan {
  name: string;
  state:
    | "updated"
    | "updating"
    | "paused"
    | "deleting"
    | "awaiting-quorum"
    | "no-target"
    | "image-built"
    | "nodes-unknown";
  target: string | null;
  /** How many nodes may be unavailable at once. */
  limit: number | null;
  /** The computed status. A pool with no target, or built as an image, has none. */
  status: PoolStatus | null;
  differences: { field: string; written: string; computed: string }[];
  blockers: { node: string; phase: "degraded" | "unhealthy" | "updating"; reason: string }[];
  /** The nodes to update now. */
  next: string[];
  /** Every node that has yet to start, in groups, if all goes well. */
  waves: string[][];
  /** Whether `spec.paused` is true, even with nothing pending. */
  paused: boolean;
  /** Why it has no nodes, if it has none. */
  emptyBecause: string | null;
  /** For a pool whose nodes are all at its target, the waves that a new target would take. */
  wavesIfRetargeted: string[][];
  /** In the plan of a change, what it does to this pool. */
  change?: PoolChange;
}

/** The change to plan, as in the flags of `statusguard plan`. */
export interface PlanOptions {
  /** Manifests to create or update, in YAML or JSON. */
  apply?: string;
  /** Manifests of the objects to delete. */
  delete?: string;
  /** Replace the live object, instead of merging the manifest over it. */
  replace?: boolean;
}

/** What a node goes through to take up a configuration. */
export type Disruption = "none" | "reload" | "restart" | "reboot";

/** What a change does to one pool. A `null` means that it cannot be known. */
export interface PoolChange {
  /** Whether its target is replaced. A new pool has none to replace. */
  retargeted: boolean | null;
  /** Whether it is known to select no config afterwards, or invalid or irreconcilable ones. */
  renderFails: boolean;
  machineCount: number;
  joins: string[];
  leaves: string[];
  /** The worst that any of its nodes goes through. */
  disruption: Disruption | null;
  /** The edits that cause that disruption, or why it fails to render or cannot be known. */
  because: string[];
  created: boolean;
  /** How many of its nodes the change sends to another configuration. */
  affected: number;
  /** How many of those reboot. */
  rebooting: number;
  /** What its nodes do in place of a reboot, such as `restart crio.service`. */
  actions: string[];
  /** Everything that changes on its nodes, the most disruptive first. */
  edits: { what: string; disruption: Disruption }[];
}

/** What a change does to the cluster as a whole. */
export interface ChangePlan {
  /** Whether it reboots a node, now or when a pause is lifted. `null` if that cannot be known. */
  reboots: boolean | null;
  /** The outcome, in a few sentences. They hold names from the input, unescaped. */
  summary: string[];
  /** Harm that it does beside that, and the parts of it that are not planned. */
  warnings: string[];
  /** The nodes that change pools. `null` is no pool. */
  moves: { node: string; from: string | null; to: string | null }[];
  deletedPools: string[];
}

/** An update of the cluster that has not finished. */
export interface ClusterUpdate {
  /** An installation has none. */
  from: string | null;
  to: string | null;
  since: string | null;
  failing: boolean;
  /** What the version operator says of it. */
  message: string | null;
}

/** What happens next in each pool of a dump. */
export interface Plan {
  pools: PoolPlan[];
  /** How many nodes were read. */
  nodes: number;
  /** Nodes that belong to no pool, because several custom pools select them. */
  contested: { node: string; pools: string[] }[];
  update: ClusterUpdate | null;
  /** Only the plan of a change has it. */
  change?: ChangePlan;
}

/** The flags of `statusguard preflight`. */
export interface PreflightOptions {
  /** The version to update to, such as `4.19.2`. */
  to?: string;
  /** The name to give the text in the report and in errors. */
  file?: string;
  settings?: Settings | null;
}

/** A finding, and the object that it is about. */
export interface PreflightFinding extends Finding {
  kind: Kind | "PodDisruptionBudget";
  name: string;
  namespace?: string;
  /** When the trouble began, if the cluster records that. */
  since?: string;
  /** The next step, with which the message ends. Absent if the two cannot be told apart. */
  remedy?: string;
  /** Every node, pod or operator of which the message names a few. */
  affected?: string[];
  file: string;
  line: number;
}

/** Whether an update would start now, and finish. */
export interface Preflight {
  /** Whether no finding is a `deny`. */
  ready: boolean;
  /** The cluster's version. */
  version: string | null;
  /** The version that was asked about. */
  to: string | null;
  /** The blockers, and then the warnings. */
  findings: PreflightFinding[];
  /** What is worth knowing before an update, and breaks no rule. */
  notes: string[];
  /** The kinds that a rule needed and the dump lacked, wholly or in part. */
  notChecked: string[];
}

/** A rule's entry in the catalogue. */
export interface RuleInfo {
  id: string;
  defaultLevel: Level;
  appliesTo: string;
  /** What the rule needs, and so where it runs. */
  reads: "request" | "other-objects" | "manifest" | "dump";
  summary: string;
  reason: string;
  example: string;
  remedy: string;
}
