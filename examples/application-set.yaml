# Makes one Application for each folder under regions/. It is an Argo CD ApplicationSet, unchanged.
# To see them without a cluster:  tercet appset generate -f examples/application-set.yaml --local examples
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: regions
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        # Your repository's URL. The demo puts its own here.
        repoURL: &repository file:///path/to/repository
        revision: main
        directories:
          - path: regions/*
  template:
    metadata:
      name: "shop-{{ .path.basename }}"
    spec:
      project: default
      source:
        repoURL: *repository
        targetRevision: main
        path: "{{ .path.path }}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "shop-{{ .path.basename }}"
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
