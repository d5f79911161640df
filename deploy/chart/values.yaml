# Every value of the Go kms-issuer's chart is accepted; docs/how-to/migrating.md lists what differs.

image:
  # No image is published yet. Build one with hack/build-image, push it, and name it here.
  repository: kms-issuer
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:…; wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# helm upgrade updates the CRDs, and helm uninstall keeps them. With false, you apply crds/ yourself.
crds:
  enable: true

nameOverride: ""
fullnameOverride: ""

# One replica signs; the others stand by and serve the Consul webhook.
replicaCount: 2

# Empty gives requests of 10m and 32Mi, and a limit of 256Mi: see docs/benchmark.md.
# A value replaces all three, so that it is never merged with a limit below it.
resources: {}

args:
  metricsBindAddress: ":8080"
  healthProbeBindAddress: ":8081"
  # Without leader election the chart runs at most one replica.
  leaderElect: true
  # false signs requests that nobody has approved.
  enableApprovedCheck: true
  # A stand-in for KMS, for tests.
  localAwsEndpoint: ""
  # Holds the Secrets and trust bundles of KMSClusterIssuers, and all CRLs. Defaults to the release's namespace.
  clusterResourceNamespace: ""
  # true lets a KMSIssuer use the controller's AWS role also for keys that no KMSKey gives to its namespace.
  issuerAmbientCredentials: false
  # Most signatures a second, to leave some of the account's KMS quota to others. 0 sets no cap.
  kmsSignRate: 0
# Any other flag from docs/reference/commands.md, such as --zap-log-level=debug.
extraArgs: []

# Stores all that is signed or revoked in S3 before it is published: see docs/how-to/record.md.
record:
  # Such as [s3://example-pki/record]. The first bucket that answers takes each write.
  urls: []
# This cluster's name in the record, such as prod-eu-1.
clusterName: ""

# For example [{name: AWS_REGION, value: eu-west-1}].
env: []
# A ConfigMap whose ca.crt holds the roots to trust for KMS, STS and S3, as behind a proxy that opens TLS.
awsCABundleConfigMap: ""
# More variables, volumes and mounts for the controller's container, written as in a pod.
envFrom: []
extraVolumes: []
extraVolumeMounts: []

# Merged over runAsNonRoot: true and seccompProfile: {type: RuntimeDefault}.
podSecurityContext: {}
# For each container. Merged over allowPrivilegeEscalation: false, readOnlyRootFilesystem: true and capabilities: {drop: [ALL]}.
securityContext: {}

serviceAccount:
  create: true
  # Defaults to the release's full name.
  name: ""
  # For IRSA: eks.amazonaws.com/role-arn.
  annotations: {}

rbac:
  # The names that credentialsSecretRef may use. Empty lets the controller read any Secret by name,
  # as does consulWebhook.enable. With a list, a Certificate that has no stored request, as after a restore,
  # counts as unknown until it is renewed.
  secretNames: []
  # Confines the rights to Secrets and ConfigMaps to these namespaces and args.clusterResourceNamespace.
  # They must exist. Empty grants the rights in every namespace. See docs/how-to/install.md for what needs them.
  namespaces: []
  # The groups that may read KMSClusterIssuers, to learn which names they may ask for. Empty lets none.
  clusterIssuerReaders: ["system:authenticated"]

networkPolicy:
  enable: false
  # Who may scrape the metrics, as the `from` of an ingress rule. Empty lets anyone.
  metricsFrom: []
  # Empty allows DNS, TCP ports 443 and 6443, and the node's sources of AWS credentials. A value replaces all of those.
  egress: []
  # Rules to add, such as one for a proxy's port.
  extraEgress: []

# Lets this service account approve requests for both issuer kinds. For approver-policy, see docs/how-to/add-ons.md.
certManagerApprovalRBAC:
  enable: true
  serviceAccountName: cert-manager
  namespace: cert-manager

podDisruptionBudget:
  enable: true
  # Set at most one. With neither, one replica may be unavailable.
  minAvailable: ""
  maxUnavailable: ""

# Points Consul's injected containers at TLS-only agents: docs/how-to/consul.md.
consulWebhook:
  enable: false
  port: 9443
  timeoutSeconds: 10

# Serves CRLs and public trust bundles from every replica, over plain HTTP: docs/how-to/revocation.md.
public:
  enable: false
  port: 8082
  service:
    type: ClusterIP
    port: 80
    annotations: {}

# Both need the Prometheus operator's CRDs. The labels are for its selectors.
serviceMonitor:
  enable: false
  interval: 30s
  labels: {}
prometheusRule:
  enable: false
  labels: {}

# A ConfigMap with files/dashboard.json, for Grafana's dashboard sidecar to find.
grafanaDashboard:
  enable: false
  # Defaults to the release's namespace.
  namespace: ""
  # Empty gives grafana_dashboard: "1".
  labels: {}
  annotations: {}

# Serves the metrics only through kube-rbac-proxy, on port 8443.
enableMetricsRbacProxy: false
metricsRbacProxy:
  image: quay.io/brancz/kube-rbac-proxy:v0.19.1
  resources: {}

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Empty prefers a node for each replica.
topologySpreadConstraints: []
