# Generated from deploy/chart by hack/render-manifests. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: kms-issuer-system
  name: kms-issuer
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      control-plane: kms-issuer-controller-manager
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: kms-issuer-system
  name: kms-issuer
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kms-issuer-cert-manager-controller-approve
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [cert-manager.io]
    resources: [signers]
    resourceNames:
      - kmsissuers.cert-manager.skyscanner.net/*
      - kmsclusterissuers.cert-manager.skyscanner.net/*
    verbs: [approve]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kms-issuer-manager-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers, kmsclusterissuers]
    verbs: [get, list, watch]
  # patch is for the finalizer.
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmskeys]
    verbs: [get, list, watch, patch]
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsrevocations]
    verbs: [list, watch]
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers/status, kmsclusterissuers/status, kmskeys/status, kmsrevocations/status]
    verbs: [patch]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests]
    verbs: [list, watch]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests/status]
    verbs: [patch]
  # status.certificates and rotation.retireAfter.
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [list, watch]
  # To have untrusted and revoked Certificates issued again, and with reissue the outdated ones.
  - apiGroups: [cert-manager.io]
    resources: [certificates/status]
    verbs: [patch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests, podcertificaterequests]
    verbs: [list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests/status, podcertificaterequests/status]
    verbs: [patch]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames:
      - kmsissuers.cert-manager.skyscanner.net/*
      - kmsclusterissuers.cert-manager.skyscanner.net/*
    verbs: [sign]
  # trustBundle.clusterTrustBundle. One is deleted only when its last root is distrusted.
  - apiGroups: [certificates.k8s.io]
    resources: [clustertrustbundles]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames: [kmsclusterissuers.cert-manager.skyscanner.net/*]
    verbs: [attest]
  # Asks whether the author of a CertificateSigningRequest may use a namespaced issuer.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # policy.namespaceSelector and crl.namespaceSelector. Only their metadata is read, and only once an issuer has one.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  # credentialsSecretRef, and the Secret of a Certificate that has no stored request.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  # Trust bundles and CRLs.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch]
  # Notices CRDs that are too old.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - kmsissuers.cert-manager.skyscanner.net
      - kmsclusterissuers.cert-manager.skyscanner.net
      - kmskeys.cert-manager.skyscanner.net
      - kmsrevocations.cert-manager.skyscanner.net
    verbs: [get]
---
# What `kms-issuer revoke` needs. It is bound to nobody: give it to a team with a RoleBinding in its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kms-issuer-revoker
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsrevocations]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers, kmsclusterissuers]
    verbs: [list]
  - apiGroups: [cert-manager.io]
    resources: [certificates, certificaterequests]
    verbs: [get, list]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [list]
---
# Whoever may view a namespace may read our kinds in it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kms-issuer-view
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers, kmsclusterissuers, kmskeys, kmsrevocations]
    verbs: [get, list, watch]
---
# A RoleBinding cannot reach a KMSClusterIssuer, and its policy says which names a team may ask for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kms-issuer-cluster-issuer-reader
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsclusterissuers]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kms-issuer-cert-manager-controller-approve
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kms-issuer-cert-manager-controller-approve
subjects:
  - kind: ServiceAccount
    name: cert-manager
    namespace: cert-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kms-issuer-manager-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kms-issuer-manager-role
subjects:
  - kind: ServiceAccount
    name: kms-issuer
    namespace: kms-issuer-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kms-issuer-cluster-issuer-reader
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kms-issuer-cluster-issuer-reader
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: kms-issuer-system
  name: kms-issuer-keyring-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  # The saved keyring of a deleted issuer, once all its certificates have ended.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: kms-issuer-system
  name: kms-issuer-leader-election-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dcb53387.skyscanner.net]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: kms-issuer-system
  name: kms-issuer-keyring-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kms-issuer-keyring-role
subjects:
  - kind: ServiceAccount
    name: kms-issuer
    namespace: kms-issuer-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: kms-issuer-system
  name: kms-issuer-leader-election-role
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kms-issuer-leader-election-role
subjects:
  - kind: ServiceAccount
    name: kms-issuer
    namespace: kms-issuer-system
---
apiVersion: v1
kind: Service
metadata:
  namespace: kms-issuer-system
  name: kms-issuer-metrics-service
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: metrics
spec:
  selector:
    control-plane: kms-issuer-controller-manager
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: kms-issuer-system
  name: kms-issuer
  labels:
    control-plane: kms-issuer-controller-manager
    app.kubernetes.io/name: kms-issuer
    app.kubernetes.io/instance: kms-issuer
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  selector:
    matchLabels:
      control-plane: kms-issuer-controller-manager
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: kms-issuer
        app.kubernetes.io/name: kms-issuer
        app.kubernetes.io/version: 0.1.0
        control-plane: kms-issuer-controller-manager
    spec:
      serviceAccountName: kms-issuer
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "kms-issuer:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
            - --leader-elect=true
            - --leader-election-namespace=kms-issuer-system
            - --cluster-resource-namespace=kms-issuer-system
            - --enable-approved-check=true
            - --issuer-ambient-credentials=false
          ports:
            - name: probes
              containerPort: 8081
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              control-plane: kms-issuer-controller-manager
