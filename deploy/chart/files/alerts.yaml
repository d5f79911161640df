# A plain Prometheus rule file. deploy/alerts_test.yaml tests it.
groups:
  - name: kms-issuer
    rules:
      # The share of the lifetime keeps a short-lived CA that renews on time from alerting.
      - alert: KMSIssuerCAExpiresSoon
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_ca_expiration_timestamp_seconds - time() < 30 * 86400
              < (kms_issuer_ca_expiration_timestamp_seconds - kms_issuer_ca_not_before_timestamp_seconds) / 4
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The CA chain of {{ $labels.kind }} {{ $labels.name }} is in its last 30 days and has not been renewed.
      - alert: KMSIssuerCAExpiresVerySoon
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_ca_expiration_timestamp_seconds - time() < 7 * 86400
              < (kms_issuer_ca_expiration_timestamp_seconds - kms_issuer_ca_not_before_timestamp_seconds) / 10
          )
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The CA chain of {{ $labels.kind }} {{ $labels.name }} is in its last 7 days, or has expired.
      - alert: KMSIssuerNotReady
        expr: max by (kind, namespace, name) (kms_issuer_issuer_ready) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} cannot sign. Its Ready condition says why."
      - alert: KMSIssuerChangeBlocked
        expr: max by (kind, namespace, name) (kms_issuer_issuer_blocked) == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} still signs, but cannot make its next CA. Its Ready condition says why."
      - alert: KMSIssuerFailedOver
        expr: max by (kind, namespace, name, region) (kms_issuer_issuer_failed_over) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} signs in {{ $labels.region }}, since its key's own region does not answer."
      - alert: KMSIssuerReplicaUnusable
        expr: max by (kind, namespace, name) (kms_issuer_issuer_unusable_replicas) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} could not sign in one of its failover regions. Its Ready condition says why."
      - alert: KMSIssuerClockSkew
        expr: max(abs(kms_issuer_clock_skew_seconds)) > 30
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The controller's clock is {{ $value }} seconds off, and past 60 no certificate is signed.
      - alert: KMSIssuerCertificatesUntrusted
        expr: max by (kind, namespace, name) (kms_issuer_certificates_untrusted) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} certificates of {{ $labels.kind }} {{ $labels.name }} chain to a root or key that is no longer trusted."
      # A number that falls is a rotation at work.
      - alert: KMSIssuerCertificatesOutdated
        expr: |
          max by (kind, namespace, name) (kms_issuer_certificates_outdated) > 0
            unless max by (kind, namespace, name) (kms_issuer_certificates_outdated)
              < max by (kind, namespace, name) (kms_issuer_certificates_outdated offset 1h)
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} certificates of {{ $labels.kind }} {{ $labels.name }} are outdated, and none has moved for 6 hours."
      # A CRL is signed anew after a seventh of its life, or two if another issuer steps in.
      - alert: KMSIssuerCRLNotRefreshed
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_crl_next_update_timestamp_seconds - time()
              < (kms_issuer_crl_next_update_timestamp_seconds - kms_issuer_crl_this_update_timestamp_seconds) * 2 / 3
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A CRL of {{ $labels.kind }} {{ $labels.name }} is not being refreshed. Its Ready condition says why.
      - alert: KMSIssuerCRLExpiresSoon
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_crl_next_update_timestamp_seconds - time()
              < (kms_issuer_crl_next_update_timestamp_seconds - kms_issuer_crl_this_update_timestamp_seconds) / 4
          )
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A CRL of {{ $labels.kind }} {{ $labels.name }} is near its end, after which verifiers refuse every certificate.
      # The issuer's own CRL stays fresh meanwhile, so the two alerts above do not tell.
      - alert: KMSIssuerCRLFailing
        expr: max by (kind, namespace, name) (kms_issuer_crl_failing) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} cannot publish or read a CRL, so revocations may not reach their peers. Its Ready condition says why."
      - alert: KMSIssuerCRLCopiesFailing
        expr: max by (kind, namespace, name) (kms_issuer_crl_copies_failed) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} namespaces lack the current ca.crl of {{ $labels.kind }} {{ $labels.name }}. Its Ready condition says why."
      # Someone must sign an outside CA's CRL. Of one that lasts a year, these leave 91 and 18 days.
      - alert: KMSIssuerExternalCRLNeedsRenewal
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_external_crl_next_update_timestamp_seconds - time()
              < (kms_issuer_external_crl_next_update_timestamp_seconds - kms_issuer_external_crl_this_update_timestamp_seconds) / 4
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The CRL of an outside CA above {{ $labels.kind }} {{ $labels.name }} has under a quarter of its life left. Have a new one signed.
      - alert: KMSIssuerExternalCRLExpiresSoon
        expr: |
          max by (kind, namespace, name) (
            kms_issuer_external_crl_next_update_timestamp_seconds - time()
              < (kms_issuer_external_crl_next_update_timestamp_seconds - kms_issuer_external_crl_this_update_timestamp_seconds) / 20
          )
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The CRL of an outside CA above {{ $labels.kind }} {{ $labels.name }} is near its end, after which verifiers refuse every certificate.
      - alert: KMSIssuerRevocationUnpublished
        expr: max by (kind, namespace, name) (kms_issuer_revocations_unpublished) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A KMSRevocation for {{ with $labels.name }}{{ $labels.kind }} {{ . }}{{ else }}a missing issuer{{ end }} is not in its CRL. Its Ready condition says why.
      - alert: KMSIssuerKeyNotReady
        expr: max by (name) (kms_issuer_key_ready) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: KMSKey {{ $labels.name }} is not Ready. Its Ready condition says why.
      - alert: KMSIssuerNoLeader
        expr: absent(kms_issuer_leader == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of kms-issuer leads, or none is scraped.
      - alert: KMSIssuerBacklogStuck
        expr: |
          sum(kms_issuer_backlog_requests) > 0
            unless sum(rate(kms_issuer_requests_total{outcome="issued"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Requests are waiting, and none has been issued for 15 minutes.
      - alert: KMSIssuerRequestsFailed
        expr: sum by (kind) (increase(kms_issuer_requests_total{outcome="failed"}[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: A {{ $labels.kind }} failed in the last hour. Its Events say why.
      - alert: KMSIssuerKMSErrors
        expr: sum by (class) (rate(kms_issuer_kms_errors_total{class!="bad_signature"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Calls to KMS have kept failing ({{ $labels.class }}) for 15 minutes.
      - alert: KMSIssuerBadSignature
        expr: sum(increase(kms_issuer_kms_errors_total{class="bad_signature"}[1h])) > 0
        labels:
          severity: critical
        annotations:
          summary: KMS returned a signature that does not verify. It was not published.
      - alert: KMSIssuerRecordFailing
        expr: max(kms_issuer_record_failing) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No bucket takes the record, so no certificate is issued. The controller's log has S3's error.
      - alert: KMSIssuerRecordIncomplete
        expr: sum(increase(kms_issuer_record_dropped_lines_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: Lines for CRLs or revocations were left out of the record during an outage of S3.
