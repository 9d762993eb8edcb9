apiVersion: vapsmith/v1
kind: PolicyTests
defaults: { object: deployment.yaml }
tests:
  - { name: the param of the policies, expect: { verdict: allow, auditAnnotations: { replicas: "3" } } }
  - { name: another param, params: tight.yaml, expect: { verdict: deny, message: at most 2 } }
  - { name: one replica, set: { spec.replicas: 1 }, expect: { verdict: allow, auditAnnotations: { replicas: null } } }
  - { name: no param, params: [], expect: { verdict: deny, error: no params found } }
  - { name: a param of the namespace, namespace: team, params: tight.yaml, expect: { verdict: deny, message: most 2 } }
  - name: scaled
    oldObject: deployment.yaml
    subresource: scale
    set: { spec.replicas: 6 }
    expect: { verdict: deny, message: at most 5 }
---
apiVersion: vapsmith/v1
kind: PolicyTests
defaults:
  policy: colours
  object: { apiVersion: example.com/v1, kind: Widget, metadata: { name: a }, spec: { parts: [{ colour: red }] } }
tests:
  - name: a colour of the palette
    params: { apiVersion: example.com/v1, kind: Palette, metadata: { name: a }, colours: [red] }
    expect: allow
  - name: another palette
    params: { apiVersion: example.com/v1, kind: Palette, metadata: { name: a }, colours: [blue] }
    expect: { verdict: deny, message: not in the palette }
