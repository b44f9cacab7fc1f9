// OpenShift's own types, as far as a plan computes them.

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
