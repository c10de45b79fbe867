# Tercet deploys and upgrades itself from its chart. docs/install.md has the steps.
# It has no finalizer, so deleting this Application leaves Tercet running.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: tercet
  namespace: argocd
spec:
  project: default
  source:
    # A repository that holds a copy of deploy/chart, and your values beside it.
    repoURL: file:///path/to/repository
    targetRevision: main
    path: chart
    helm:
      valueFiles: [../values.yaml]
      # They may be Argo CD's, and Tercet then needs no right outside its namespace.
      skipCrds: true
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
