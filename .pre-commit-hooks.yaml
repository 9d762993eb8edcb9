- id: vapsmith
  name: vapsmith check
  description: Runs Kubernetes admission on the repository's manifests, kustomizations and charts.
  # pre-commit installs globally, and npm then leaves out the compiler. The script `prepare` makes up for that.
  language: node
  entry: vapsmith check
  args: [.]
  # A change to a base, a patch or a value shows only in what is rendered from it.
  pass_filenames: false
  files: (\.(ya?ml|json|tpl)|(^|/)Kustomization)$
