apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: protected }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [namespaces, pods] }
  matchConditions:
    - { name: is-protected, expression: "'protected' in oldObject.metadata.?labels.orValue({})" }
  validations:
    - expression: authorizer.requestResource.check('unprotect').allowed()
      messageExpression: request.name + ' is protected'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: protected }
spec:
  policyName: protected
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: shells }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec, pods/portforward] }
  validations:
    - expression: request.subResource != 'exec' || !object.?tty.orValue(false) || 'on-call' in request.userInfo.groups
      messageExpression: "'no ' + object.command.join(' ') + ' in ' + request.name"
    - expression: "!(22 in object.?ports.orValue([]))"
      message: no SSH
    - expression: object.?stderr.orValue(true) && (!has(object.command) || object.command != null)
      message: there is no command
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: shells }
spec:
  policyName: shells
  validationActions: [Deny]
  matchResources: { namespaceSelector: { matchLabels: { tier: production } } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: unlabelled }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/attach] }
  validations: [{ expression: "false" }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: unlabelled }
spec:
  policyName: unlabelled
  validationActions: [Deny]
  matchResources: { objectSelector: { matchExpressions: [{ key: exempt, operator: DoesNotExist }] } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: evictions }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction] }
  validations:
    - expression: "!object.metadata.name.startsWith('db-') || has(object.metadata.uid)"
      messageExpression: "'%s evicts %s'.format([request.userInfo.groups.join(' '), request.name])"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: evictions }
spec:
  policyName: evictions
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: pod-changes }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/ephemeralcontainers, pods/resize] }
  variables:
    - { name: all, expression: "object.spec.containers + object.spec.?ephemeralContainers.orValue([])" }
  validations:
    - expression: "false"
      messageExpression: variables.all.map(c, c.image + '=' + c.?resources.?requests.?cpu.orValue('any')).join(' ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: pod-changes }
spec:
  policyName: pod-changes
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: replicas }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, deployments/scale] }
  paramKind: { apiVersion: v1, kind: ConfigMap }
  validations:
    - expression: object.spec.replicas <= int(params.data.most)
      messageExpression: "'at most ' + params.data.most"
  auditAnnotations:
    - { key: replicas, valueExpression: "object.spec.replicas > 1 ? string(object.spec.replicas) : ''" }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: replicas }
spec:
  policyName: replicas
  validationActions: [Deny]
  paramRef: { name: limits, parameterNotFoundAction: Deny }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: colours }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ["example.com"], apiVersions: [v1], operations: [CREATE], resources: [widgets] }
  paramKind: { apiVersion: example.com/v1, kind: Palette }
  validations:
    - expression: object.spec.parts.all(part, !has(part.colour) || part.colour in params.colours)
      message: a colour is not in the palette
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: accounts }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }
  validations:
    - expression: >
        !authorizer.serviceAccount(request.namespace, object.spec.?serviceAccountName.orValue('default'))
          .group('').resource('secrets').namespace(request.namespace).check('list').allowed()
      message: its account can list Secrets
    - expression: "!authorizer.group('').resource('pods').subresource('exec').check('create').allowed()"
      message: who may exec anywhere makes no Pods
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: accounts }
spec:
  policyName: accounts
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: no-grants }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ["rbac.authorization.k8s.io"], apiVersions: [v1], operations: [CREATE], resources: [rolebindings] }
  validations:
    - expression: object.roleRef.name == 'view'
      message: only viewers are bound
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: no-grants }
spec:
  policyName: no-grants
  validationActions: [Deny]
  # It denies the replay's own grants too, which costs seconds each time.
  matchResources: { namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: locked } } }
---
apiVersion: v1
kind: Namespace
metadata: { name: shop, labels: { tier: production } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: limits }
data: { most: "5" }
