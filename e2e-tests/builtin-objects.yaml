# An object of each kind in builtin-kinds.json, for the tests and the benchmark.
#   manifest  the least that the API server takes, in a creation and in a PUT
#   status    what its controller would report
#   edits     for spec and status, one field and another valid value
#   tuned     a patch of the spec that moves each field which has a default off that default
parts:
  - &plainPod
    containers: [{name: app, image: "app:1"}]
  - &plainTemplate
    metadata: {labels: {app: demo}}
    spec: *plainPod
  - &plainJobTemplate
    metadata: {labels: {job: demo}}
    spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}
  - &selector {matchLabels: {app: demo}}
  - &tunedTemplate
    spec:
      dnsPolicy: Default
      containers: [{name: app, image: "app:1", imagePullPolicy: Never}]
      volumes: [{name: a, iscsi: {targetPortal: "192.0.2.1", iqn: "iqn.2026-01.com.example:a", lun: 1, iscsiInterface: other}}]
  - &failurePolicy
    rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "False"}]}]
  - &replicaEdits {/spec/minReadySeconds: 5, /status/observedGeneration: 1}
  - &replicaStatus {replicas: 2, observedGeneration: 2}

objects:
  - resource: pods
    manifest:
      apiVersion: v1
      kind: Pod
      spec: {containers: [{name: app, image: "app:1"}], serviceAccountName: default, automountServiceAccountToken: false}
    status: {phase: Running, message: one}
    edits: {/spec/activeDeadlineSeconds: 600, /status/message: two}
    tuned:
      automountServiceAccountToken: true
      dnsPolicy: Default
      enableServiceLinks: false
      restartPolicy: Never
      schedulerName: other
      terminationGracePeriodSeconds: 5
      tolerations: [{key: example.com/a, operator: Exists}]
      containers:
        - name: app
          image: app:1
          imagePullPolicy: Never
          terminationMessagePath: /end
          terminationMessagePolicy: FallbackToLogsOnError
          ports: [{containerPort: 53, protocol: UDP}]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          resources: {limits: {cpu: "2", memory: 2Gi}, requests: {cpu: "1", memory: 1Gi}}
          volumeMounts: [{name: a, mountPath: /a}]
          readinessProbe:
            httpGet: {port: 443, path: /ready, scheme: HTTPS}
            timeoutSeconds: 2
            periodSeconds: 2
            successThreshold: 2
            failureThreshold: 2
          livenessProbe: {grpc: {port: 9000, service: live}}
        - {name: latest, image: app, imagePullPolicy: Never}
      volumes:
        - {name: a, secret: {secretName: a, defaultMode: 256}}
        - {name: b, projected: {defaultMode: 256, sources: [{serviceAccountToken: {path: t, expirationSeconds: 600}}]}}
        - {name: c, hostPath: {path: /c, type: Directory}}
        - {name: d, rbd: {monitors: [m], image: i, pool: p, user: u, keyring: /k}}
        - {name: e, azureDisk: {diskName: d, diskURI: /subscriptions/d, kind: Managed, cachingMode: None, fsType: btrfs, readOnly: true}}
        - {name: f, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}, storageMode: ThickProvisioned, fsType: btrfs}}
        - name: g
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeMode: Block}}}

  - resource: nodes
    manifest: {apiVersion: v1, kind: Node}
    status: {capacity: {cpu: "2"}, allocatable: {cpu: "1"}}
    edits: {/spec/unschedulable: true, /status/capacity/cpu: "4"}

  - resource: namespaces
    manifest: {apiVersion: v1, kind: Namespace}
    status: {conditions: [{type: Checked, status: "True"}]}
    edits: {/status/conditions: [{type: Checked, status: "False"}]}

  - resource: services
    manifest: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1, ipMode: Proxy}]}}
    edits: {/spec/publishNotReadyAddresses: true, /status/loadBalancer/ingress: [{ip: 192.0.2.2}]}
    tuned:
      ports: [{port: 53, targetPort: 5353, protocol: UDP}]
      allocateLoadBalancerNodePorts: false
      externalTrafficPolicy: Local
      internalTrafficPolicy: Local
      sessionAffinity: ClientIP
      sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}

  - resource: persistentvolumeclaims
    manifest:
      apiVersion: v1
      kind: PersistentVolumeClaim
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    status: {phase: Bound}
    edits: {/spec/volumeName: demo, /status/phase: Lost}
    tuned: {volumeMode: Block}

  - resource: persistentvolumes
    manifest:
      apiVersion: v1
      kind: PersistentVolume
      spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: a}}
    status: {phase: Bound}
    edits: {/spec/capacity/storage: 2Gi, /status/phase: Released}
    tuned: {volumeMode: Block, persistentVolumeReclaimPolicy: Delete}

  - resource: replicationcontrollers
    manifest:
      apiVersion: v1
      kind: ReplicationController
      spec: {template: {metadata: {labels: {old: demo, tier: web}}, spec: *plainPod}}
    status: *replicaStatus
    edits: *replicaEdits
    tuned: {replicas: 3, selector: {old: demo}, template: *tunedTemplate}

  - resource: resourcequotas
    manifest: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {secrets: "5"}}}
    status: {hard: {secrets: "5"}, used: {secrets: "1"}}
    edits: {/spec/hard/secrets: "6", /status/used/secrets: "2"}

  - resource: deployments
    manifest: {apiVersion: apps/v1, kind: Deployment, spec: {selector: *selector, template: *plainTemplate}}
    status: *replicaStatus
    edits: {/spec/replicas: 4, /status/replicas: 1}
    tuned:
      replicas: 3
      revisionHistoryLimit: 2
      progressDeadlineSeconds: 60
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}
      template: *tunedTemplate

  - resource: replicasets
    manifest: {apiVersion: apps/v1, kind: ReplicaSet, spec: {selector: *selector, template: *plainTemplate}}
    status: *replicaStatus
    edits: *replicaEdits
    tuned: {replicas: 3, template: *tunedTemplate}

  - resource: statefulsets
    manifest: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: *selector, template: *plainTemplate}}
    status: *replicaStatus
    edits: *replicaEdits
    tuned:
      replicas: 3
      revisionHistoryLimit: 2
      podManagementPolicy: Parallel
      updateStrategy: {type: OnDelete}
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
      template: *tunedTemplate
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeMode: Block}
          status: {phase: Bound}

  - resource: daemonsets
    manifest: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: *selector, template: *plainTemplate}}
    status: {desiredNumberScheduled: 2, numberReady: 2, observedGeneration: 2}
    edits: *replicaEdits
    tuned:
      revisionHistoryLimit: 2
      updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}
      template: *tunedTemplate

  - resource: jobs
    manifest:
      apiVersion: batch/v1
      kind: Job
      spec: {manualSelector: true, selector: {matchLabels: {job: demo}}, template: *plainJobTemplate}
    status: {active: 2}
    edits: {/spec/activeDeadlineSeconds: 600, /status/active: 1}
    tuned:
      completions: 2
      parallelism: 2
      backoffLimit: 1
      backoffLimitPerIndex: 1
      completionMode: Indexed
      podReplacementPolicy: Failed
      podFailurePolicy: *failurePolicy
      suspend: true
      template: *tunedTemplate

  - resource: cronjobs
    manifest:
      apiVersion: batch/v1
      kind: CronJob
      spec: {schedule: "0 0 29 2 *", jobTemplate: {spec: {template: *plainJobTemplate}}}
    status: {lastScheduleTime: "2026-03-01T00:00:00Z"}
    edits: {/spec/suspend: true, /status/lastScheduleTime: "2026-03-02T00:00:00Z"}
    tuned:
      suspend: true
      concurrencyPolicy: Forbid
      successfulJobsHistoryLimit: 5
      failedJobsHistoryLimit: 5
      jobTemplate: {spec: {podFailurePolicy: *failurePolicy, template: *tunedTemplate}}

  - resource: horizontalpodautoscalers
    manifest:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: demo}}
    status: {currentReplicas: 2, desiredReplicas: 2}
    edits: {/spec/maxReplicas: 6, /status/currentReplicas: 1}
    tuned:
      minReplicas: 2
      metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}]
      behavior:
        scaleUp: &scaling {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
        scaleDown: *scaling

  - resource: poddisruptionbudgets
    manifest: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 2, selector: *selector}}
    status: {expectedPods: 2, currentHealthy: 2, observedGeneration: 2}
    edits: {/spec/maxUnavailable: 1, /status/observedGeneration: 1}

  - resource: ingresses
    manifest:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      spec: {defaultBackend: {service: {name: demo, port: {number: 80}}}}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
    edits: {/spec/ingressClassName: other, /status/loadBalancer/ingress: [{ip: 192.0.2.2}]}
