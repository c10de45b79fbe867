image:
  # Required: no image is published. docs/install.md says how to build one.
  repository: ""
  # By default the chart's version. It may end in @sha256:DIGEST.
  tag: ""
imagePullSecrets: []

# With more than one, a PodDisruptionBudget lets one go at a time.
replicas: 1
# Merged over the requests of "tercet install".
resources: {}
# More flags for "tercet serve", such as --interval=60s.
extraArgs: []

# Lets whoever can write an Application do anything in the cluster. "tercet rbac" prints narrow roles instead.
clusterAdmin: false
# "helm install" creates the project "default" where it is missing. Nothing changes or removes it later.
defaultProject: true

# Whether the pod serves plain HTTP. By default it does behind the Ingress or HTTPRoute below, where TLS ends.
insecure: null

service:
  type: ClusterIP
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  # The certificate's Secret. Without one, the ingress controller uses its default.
  tlsSecretName: ""
  annotations: {}

httpRoute:
  enabled: false
  # Name an HTTPS listener: [{name: gateway, namespace: edge, sectionName: https}]
  parentRefs: []
  hostnames: []

plugins:
  # Containers as argocd-repo-server has them. Each gets the volumes var-files and plugins, a /tmp of its own,
  # and no service account token. Without a command, it runs argocd-cmp-server.
  sidecars: []
  # Argo CD's image, from which argocd-cmp-server is copied. Leave it empty if the sidecars' images hold that program.
  serverImage: ""
  initContainers: []
  # The whole pod runs as this user, since only a socket's owner may connect to it.
  user: 999

# Both need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap that Grafana's sidecar loads.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

networkPolicy:
  enabled: false
  # Peers, as a NetworkPolicy names them, that may reach the UI, API and webhooks. With none, everyone may.
  httpFrom: []
  # Those that may read metrics, which need no login. With none, the pods of this namespace may.
  metricsFrom: []
  # With rules here, all other egress is refused. Allow DNS, the API servers and your repositories.
  egress: []

# Added to the controller's container and its pod.
env: []
envFrom: []
volumeMounts: []
volumes: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
serviceAccount:
  annotations: {}
