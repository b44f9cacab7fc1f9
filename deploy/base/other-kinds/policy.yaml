# Finds the writes that the API server drops silently, on the kinds that no other policy covers.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-other-kinds
spec:
  # `module` comes from components/module. routing.yaml leaves out what the other policies judge.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  # These rules judge writes, so they have nothing to say of a stored object.
  backgroundAudit: false
  settings:
    mode: warn
    lookups: true
    otherKinds:
      - {group: "*", kind: "*"}
  contextAwareResources:
    - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
  # Add your CRDs' groups to the first two rules. The group "*" would match virtual resources, such
  # as subjectaccessreviews, which OpenShift reports as a VirtualResourceAdmissionError.
  rules:
    - apiGroups: [apps, autoscaling, batch, networking.k8s.io, policy]
      apiVersions: ["*"]
      resources: ["*"]
      operations: ["CREATE", "UPDATE"]
    - apiGroups: [apps, autoscaling, batch, networking.k8s.io, policy]
      apiVersions: ["*"]
      resources: ["*/status"]
      operations: ["UPDATE"]
    # The core group has a virtual resource too, bindings.
    - apiGroups: [""]
      apiVersions: ["v1"]
      resources:
        - namespaces
        - nodes
        - persistentvolumeclaims
        - persistentvolumes
        - pods
        - replicationcontrollers
        - resourcequotas
        - services
      operations: ["CREATE", "UPDATE"]
    - apiGroups: [""]
      apiVersions: ["v1"]
      resources:
        - namespaces/status
        - nodes/status
        - persistentvolumeclaims/status
        - persistentvolumes/status
        - pods/status
        - replicationcontrollers/status
        - resourcequotas/status
        - services/status
      operations: ["UPDATE"]
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kubewarden]}
  # A custom resource is not validated yet, so a field may be absent or of any type. An object of
  # many keys goes to the webhook unread, since a loop over it could exceed CEL's cost limit.
  matchConditions:
    - name: not-break-glass
      expression: >-
        !has(request.userInfo.groups) || !('statusguard-break-glass' in request.userInfo.groups)
    # Only the control plane, the kubelets and Kubewarden. Operators are judged, and get warnings.
    - name: not-a-controller
      expression: >-
        !request.userInfo.username.matches(
          '^system:(apiserver$|kube-controller-manager$|kube-scheduler$|node:)')
        && !request.userInfo.username.matches(
          '^system:serviceaccount:(kube-system|kubewarden|openshift-infra):')
    # Built-in groups that have a status, and no kind that is judged. Some carry tokens.
    - name: not-an-unjudged-group
      expression: >-
        !request.kind.group.matches(
          '^(admissionregistration|apiextensions|apiregistration|certificates|flowcontrol[.]apiserver|resource|storage)[.]k8s[.]io$')
        && !request.kind.group.matches('^(authentication|authorization)[.](k8s|openshift)[.]io$')
    # Kinds with no status, such as Secrets, Events and Leases, stop here or at the next.
    - name: a-creation-has-a-status
      expression: >-
        request.operation != 'CREATE'
        || has(object.status) && object.status != null && (
          type(object.status) != map
          || size(object.status) > 100
          || object.status.exists(key,
            !(object.status[key] in [dyn(null), dyn(0), dyn(''), dyn(false), dyn([]), dyn({})])
            && !(request.kind.group == '' && key == 'phase' && object.status[key] in ['Active', 'Pending'])))
    - name: an-update-changes-the-status
      expression: >-
        request.operation != 'UPDATE'
        || has(request.subResource)
        || (has(object.status) ? object.status : null) != (has(oldObject.status) ? oldObject.status : null)
    - name: a-status-write-changes-something-else
      expression: >-
        !has(request.subResource)
        || size(object) + size(oldObject) > 100
        || [object, oldObject].exists(either, either.exists(key,
          !(key in ['metadata', 'status'])
          && (key in object ? object[key] : null) != (key in oldObject ? oldObject[key] : null)))
        || ['labels', 'annotations', 'finalizers', 'ownerReferences'].exists(key,
          (key in object.metadata ? object.metadata[key] : null)
          != (key in oldObject.metadata ? oldObject.metadata[key] : null))
    # The API server answers such a write with a conflict.
    - name: not-stale
      expression: >-
        request.operation != 'UPDATE'
        || !has(object.metadata.resourceVersion)
        || !has(oldObject.metadata.resourceVersion)
        || object.metadata.resourceVersion == oldObject.metadata.resourceVersion
