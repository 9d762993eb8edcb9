apiVersion: vapsmith/v1
kind: PolicyTests
defaults: { operation: DELETE, object: pod.yaml, set: { metadata.labels.protected: "" } }
tests:
  - { name: a protected Pod, expect: { verdict: deny, message: web is protected } }
  - { name: by one who may, permissions: [{ verb: unprotect, resource: pods }], expect: allow }
  - { name: by the same user without the permission, expect: deny }
  - { name: with it for another Pod, permissions: [{ verb: unprotect, name: api }], expect: deny }
  - { name: any other Pod, set: null, expect: allow }
  - name: a protected Namespace
    object: null
    oldObject: { apiVersion: v1, kind: Namespace, metadata: { name: vault } }
    expect: { verdict: deny, message: vault is protected }
---
apiVersion: vapsmith/v1
kind: PolicyTests
defaults:
  object: { apiVersion: v1, kind: PodExecOptions, command: [sh, -i], stdin: true, stdout: true, tty: true }
  namespace: shop
  target: web
tests:
  - { name: a shell, operation: CONNECT, subresource: exec, expect: { verdict: deny, message: no sh -i in web } }
  - { name: a shell for the on-call, user: { username: ann, groups: [on-call] }, expect: allow }
  - { name: no terminal, set: { tty: null, container: other }, expect: allow }
  - { name: a false option is absent, set: { tty: false, stderr: false }, expect: allow }
  - { name: a command is null, set: { tty: false, command: [] }, expect: { verdict: deny, message: no command } }
  - { name: outside production, namespace: { labels: { tier: test } }, expect: unmatched }
  - name: a tunnel
    object: { apiVersion: v1, kind: PodPortForwardOptions, ports: [80, 22] }
    expect: { verdict: deny, message: no SSH }
  - name: options have no labels to select by
    object: { apiVersion: v1, kind: PodAttachOptions, stdout: true }
    expect: unmatched
  - name: an eviction
    object: { apiVersion: policy/v1, kind: Eviction }
    target: db-0
    user: system:serviceaccount:ops:drainer
    expect:
      verdict: warn
      warnings: [system:serviceaccounts system:serviceaccounts:ops system:authenticated evicts db-0]
---
apiVersion: vapsmith/v1
kind: PolicyTests
defaults: { object: pod.yaml, oldObject: pod.yaml }
tests:
  - name: a debugger changes nothing else
    subresource: ephemeralcontainers
    set: { spec.ephemeralContainers: [{ name: debug, image: tools }], "spec.containers[main].image": other }
    expect: { verdict: warn, message: web=100m tools=any }
  - name: a second debugger
    subresource: ephemeralcontainers
    oldObject: &debugged
      apiVersion: v1
      kind: Pod
      metadata: { name: web }
      spec: { containers: [{ name: main, image: web }], ephemeralContainers: [{ name: first, image: sh }] }
    object: *debugged
    set: { "spec.ephemeralContainers[1]": { name: second, image: tools } }
    expect: { verdict: warn, message: web=any sh=any tools=any }
  - name: a resize changes nothing else
    subresource: resize
    set: { "spec.containers[main].resources.requests.cpu": 200m, "spec.containers[main].image": other }
    expect: { verdict: warn, message: web=200m }
---
apiVersion: vapsmith/v1
kind: PolicyTests
defaults: { object: pod.yaml, namespace: bank }
tests:
  - name: an account that lists Secrets
    permissions: [{ user: "system:serviceaccount:bank:default", verb: list, resource: secrets, namespace: bank }]
    expect: { verdict: deny, message: can list Secrets }
  - { name: the same account without the permission, expect: allow }
  - { name: a resource is not its subresources, permissions: [{ verb: create, resource: pods }], expect: allow }
  - { name: a subresource, permissions: [{ verb: create, resource: pods, subresource: exec }], expect: deny }
  - name: a binding of a role
    namespace: locked
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: admins }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin }
    expect: { verdict: deny, message: only viewers }
