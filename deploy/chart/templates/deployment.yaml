{{- $args := .Values.args }}
{{- $webhook := (.Values.consulWebhook).enable }}
{{- $webhookPort := (.Values.consulWebhook).port | default 9443 }}
{{- $public := (.Values.public).enable }}
{{- $publicPort := (.Values.public).port | default 8082 }}
{{- $metricsPort := include "kms-issuer.port" $args.metricsBindAddress }}
{{- $proxy := and .Values.enableMetricsRbacProxy $metricsPort }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kms-issuer.metadata" (list . "") | nindent 2 }}
spec:
  {{- if $args.leaderElect }}
  replicas: {{ .Values.replicaCount }}
  {{- else }}
  replicas: {{ min .Values.replicaCount 1 }}
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  {{- end }}
  selector:
    matchLabels:
      {{- include "kms-issuer.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "kms-issuer.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kms-issuer.serviceAccountName" . }}
      securityContext:
        {{- include "kms-issuer.podSecurityContext" . | nindent 8 }}
      containers:
        - name: manager
          image: {{ include "kms-issuer.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --health-probe-bind-address={{ $args.healthProbeBindAddress }}
            - --metrics-bind-address={{ if $proxy }}127.0.0.1:{{ $metricsPort }}{{ else }}{{ $args.metricsBindAddress }}{{ end }}
            - --leader-elect={{ $args.leaderElect }}
            - --leader-election-namespace={{ .Release.Namespace }}
            - --cluster-resource-namespace={{ include "kms-issuer.clusterResourceNamespace" . }}
            - --enable-approved-check={{ $args.enableApprovedCheck }}
            - --issuer-ambient-credentials={{ dig "issuerAmbientCredentials" false $args }}
            {{- with $args.kmsSignRate }}
            - --kms-sign-rate={{ int . }}
            {{- end }}
            {{- with include "kms-issuer.confinedTo" . }}
            - --config-map-namespaces={{ . }}
            {{- end }}
            {{- with $args.localAwsEndpoint }}
            - --local-aws-endpoint={{ . }}
            {{- end }}
            {{- if $webhook }}
            - --webhook-bind-address=:{{ $webhookPort }}
            - --webhook-cert-dir=/var/run/kms-issuer/webhook
            {{- end }}
            {{- if $public }}
            - --public-bind-address=:{{ $publicPort }}
            {{- end }}
            {{- if or (.Values.record).urls .Values.clusterName }}
            - --cluster-name={{ required "record.urls needs clusterName, which each line of the record is given" .Values.clusterName }}
            {{- end }}
            {{- range (.Values.record).urls }}
            - --record-url={{ . }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- $memoryLimit := dig "limits" "memory" "" (.Values.resources | default dict) }}
          {{- if or .Values.env .Values.awsCABundleConfigMap $memoryLimit }}
          env:
            {{- if .Values.awsCABundleConfigMap }}
            - name: AWS_CA_BUNDLE
              value: /var/run/kms-issuer/aws-ca/ca.crt
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
            {{- if $memoryLimit }}
            - name: KMS_ISSUER_MEMORY_LIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
            {{- end }}
          {{- end }}
          {{- with .Values.envFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: probes
              containerPort: {{ include "kms-issuer.port" $args.healthProbeBindAddress }}
            {{- if and $metricsPort (not $proxy) }}
            - name: metrics
              containerPort: {{ $metricsPort }}
            {{- end }}
            {{- if $webhook }}
            - name: webhook
              containerPort: {{ $webhookPort }}
            {{- end }}
            {{- if $public }}
            - name: public
              containerPort: {{ $publicPort }}
            {{- end }}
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
            {{- with .Values.resources }}
            {{- toYaml . | nindent 12 }}
            {{- else }}
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 256Mi
            {{- end }}
          securityContext:
            {{- include "kms-issuer.containerSecurityContext" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- if or $webhook $public }}
          # Go on answering until this pod has been dropped from its Services' endpoints.
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          {{- end }}
          {{- if or $webhook .Values.awsCABundleConfigMap .Values.extraVolumeMounts }}
          volumeMounts:
            {{- if $webhook }}
            - name: webhook-tls
              mountPath: /var/run/kms-issuer/webhook
              readOnly: true
            {{- end }}
            {{- if .Values.awsCABundleConfigMap }}
            - name: aws-ca
              mountPath: /var/run/kms-issuer/aws-ca
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
        {{- if $proxy }}
        - name: kube-rbac-proxy
          image: {{ (.Values.metricsRbacProxy).image | required "set metricsRbacProxy.image, or upgrade with --reset-then-reuse-values" | quote }}
          args:
            - --secure-listen-address=:8443
            - --upstream=http://127.0.0.1:{{ $metricsPort }}/
          ports:
            - name: https
              containerPort: 8443
          resources:
            {{- toYaml .Values.metricsRbacProxy.resources | nindent 12 }}
          securityContext:
            {{- include "kms-issuer.containerSecurityContext" . | nindent 12 }}
        {{- end }}
      {{- if or $webhook .Values.awsCABundleConfigMap .Values.extraVolumes }}
      volumes:
        {{- with .Values.awsCABundleConfigMap }}
        - name: aws-ca
          configMap:
            name: {{ quote . }}
        {{- end }}
        {{- if $webhook }}
        - name: webhook-tls
          secret:
            secretName: {{ include "kms-issuer.fullname" . }}-webhook-tls
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "kms-issuer.selector" . | nindent 14 }}
      {{- end }}
      {{- range $field := list "topologySpreadConstraints" "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
