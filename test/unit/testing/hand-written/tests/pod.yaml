apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - { name: main, image: web, resources: { requests: { cpu: 100m } } }
