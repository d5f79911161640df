# promtool test rules deploy/alerts_test.yaml. The clock starts at 0, and a day is 86400.
rule_files:
  - chart/files/alerts.yaml
evaluation_interval: 1m
tests:
  - name: a CA alerts near its expiry, but not for being short-lived
    interval: 1m
    input_series:
      # Three years long, with 31, 29 and 6 days left, or expired.
      - {series: 'kms_issuer_ca_expiration_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-31"}', values: 2678400x20}
      - {series: 'kms_issuer_ca_not_before_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-31"}', values: -92000000x20}
      - {series: 'kms_issuer_ca_expiration_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-29"}', values: 2505600x20}
      - {series: 'kms_issuer_ca_not_before_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-29"}', values: -92000000x20}
      - {series: 'kms_issuer_ca_expiration_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-6"}', values: 518400x20}
      - {series: 'kms_issuer_ca_not_before_timestamp_seconds{kind="KMSIssuer",namespace="a",name="days-6"}', values: -92000000x20}
      - {series: 'kms_issuer_ca_expiration_timestamp_seconds{kind="KMSClusterIssuer",name="expired"}', values: -60x20}
      - {series: 'kms_issuer_ca_not_before_timestamp_seconds{kind="KMSClusterIssuer",name="expired"}', values: -92000000x20}
      # One day long, and just renewed.
      - {series: 'kms_issuer_ca_expiration_timestamp_seconds{kind="KMSIssuer",namespace="a",name="short"}', values: 86400x20}
      - {series: 'kms_issuer_ca_not_before_timestamp_seconds{kind="KMSIssuer",namespace="a",name="short"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertname=~"KMSIssuerCA.*", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="KMSIssuerCAExpiresSoon",name="days-29"}', value: 1}
          - {labels: '{alertname="KMSIssuerCAExpiresSoon",name="days-6"}', value: 1}
          - {labels: '{alertname="KMSIssuerCAExpiresSoon",name="expired"}', value: 1}
          - {labels: '{alertname="KMSIssuerCAExpiresVerySoon",name="days-6"}', value: 1}
          - {labels: '{alertname="KMSIssuerCAExpiresVerySoon",name="expired"}', value: 1}

  - name: an issuer or key alerts when its trouble lasts
    interval: 1m
    input_series:
      - {series: 'kms_issuer_issuer_ready{kind="KMSIssuer",namespace="a",name="broken"}', values: 0x40}
      - {series: 'kms_issuer_issuer_ready{kind="KMSIssuer",namespace="a",name="recovered"}', values: 0x5 1x35}
      - {series: 'kms_issuer_issuer_blocked{kind="KMSIssuer",namespace="a",name="blocked"}', values: 1x40}
      - {series: 'kms_issuer_issuer_blocked{kind="KMSIssuer",namespace="a",name="recovered"}', values: 1x5 0x35}
      - {series: 'kms_issuer_key_ready{name="broken"}', values: 0x40}
      - {series: 'kms_issuer_key_ready{name="recovered"}', values: 0x5 1x35}
    alert_rule_test:
      - {alertname: KMSIssuerNotReady, eval_time: 5m, exp_alerts: []}
      - alertname: KMSIssuerNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, kind: KMSIssuer, namespace: a, name: broken}
            exp_annotations: {summary: KMSIssuer broken cannot sign. Its Ready condition says why.}
      - alertname: KMSIssuerChangeBlocked
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, kind: KMSIssuer, namespace: a, name: blocked}
            exp_annotations: {summary: "KMSIssuer blocked still signs, but cannot make its next CA. Its Ready condition says why."}
      - alertname: KMSIssuerKeyNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, name: broken}
            exp_annotations: {summary: KMSKey broken is not Ready. Its Ready condition says why.}

  - name: a hand-over is quiet, and a lack of leaders or of replicas alerts
    interval: 1m
    input_series:
      - {series: 'kms_issuer_leader{pod="a"}', values: 1x9 0x20}
      - {series: 'kms_issuer_leader{pod="b"}', values: 0x10 1x9 0x9}
    alert_rule_test:
      - {alertname: KMSIssuerNoLeader, eval_time: 19m, exp_alerts: []}
      - alertname: KMSIssuerNoLeader
        eval_time: 28m
        exp_alerts: &no-leader
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No replica of kms-issuer leads, or none is scraped."}
      - {alertname: KMSIssuerNoLeader, eval_time: 60m, exp_alerts: *no-leader}

  - name: a backlog alerts only while nothing is issued
    interval: 1m
    input_series:
      - {series: kms_issuer_backlog_requests, values: 500x60 0x30}
      - {series: 'kms_issuer_requests_total{kind="CertificateRequest",outcome="issued"}', values: 0+100x30 3000x60}
    alert_rule_test:
      - {alertname: KMSIssuerBacklogStuck, eval_time: 30m, exp_alerts: []}
      - alertname: KMSIssuerBacklogStuck
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Requests are waiting, and none has been issued for 15 minutes."}
      - {alertname: KMSIssuerBacklogStuck, eval_time: 85m, exp_alerts: []}

  - name: the record alerts when it has failed for a while, and when it has lost a line
    interval: 1m
    input_series:
      - {series: kms_issuer_record_failing, values: 0 1x2 0x5 1x10 0x70}
      - {series: kms_issuer_record_dropped_lines_total, values: 0x17 3x70}
    alert_rule_test:
      - {alertname: KMSIssuerRecordFailing, eval_time: 3m, exp_alerts: []}
      - alertname: KMSIssuerRecordFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No bucket takes the record, so no certificate is issued. The controller's log has S3's error."}
      - {alertname: KMSIssuerRecordFailing, eval_time: 25m, exp_alerts: []}
      - {alertname: KMSIssuerRecordIncomplete, eval_time: 15m, exp_alerts: []}
      - alertname: KMSIssuerRecordIncomplete
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Lines for CRLs or revocations were left out of the record during an outage of S3.}

  - name: one failed request or bad signature alerts for an hour
    interval: 1m
    input_series:
      - {series: 'kms_issuer_requests_total{kind="CertificateRequest",outcome="failed"}', values: 0x10 1x80}
      - {series: 'kms_issuer_requests_total{kind="CertificateRequest",outcome="denied"}', values: 0+1x90}
      - {series: 'kms_issuer_kms_errors_total{operation="Sign",class="bad_signature"}', values: 0x10 1x80}
    alert_rule_test:
      - alertname: KMSIssuerRequestsFailed
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, kind: CertificateRequest}
            exp_annotations: {summary: A CertificateRequest failed in the last hour. Its Events say why.}
      - alertname: KMSIssuerBadSignature
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: KMS returned a signature that does not verify. It was not published.}
      - {alertname: KMSIssuerRequestsFailed, eval_time: 80m, exp_alerts: []}
      - {alertname: KMSIssuerBadSignature, eval_time: 80m, exp_alerts: []}

  - name: lasting KMS errors alert, and a burst does not
    interval: 1m
    input_series:
      - {series: 'kms_issuer_kms_errors_total{operation="Sign",class="refused"}', values: 0+2x30}
      - {series: 'kms_issuer_kms_errors_total{operation="Sign",class="throttled"}', values: 0x14 50x15}
    alert_rule_test:
      - alertname: KMSIssuerKMSErrors
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, class: refused}
            exp_annotations: {summary: Calls to KMS have kept failing (refused) for 15 minutes.}

  - name: a lasting failover or an unusable replica alerts, and a brief one does not
    interval: 1m
    input_series:
      - {series: 'kms_issuer_issuer_failed_over{kind="KMSIssuer",namespace="a",name="moved",region="eu-central-1"}', values: 1x40}
      - {series: 'kms_issuer_issuer_failed_over{kind="KMSIssuer",namespace="a",name="usual",region="eu-west-1"}', values: 0x40}
      - {series: 'kms_issuer_issuer_failed_over{kind="KMSIssuer",namespace="a",name="brief",region="eu-central-1"}', values: _x33 1x2}
      - {series: 'kms_issuer_issuer_unusable_replicas{kind="KMSIssuer",namespace="a",name="usual"}', values: 2x40}
      - {series: 'kms_issuer_issuer_unusable_replicas{kind="KMSIssuer",namespace="a",name="brief"}', values: 0x20 1x20}
    alert_rule_test:
      - alertname: KMSIssuerFailedOver
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, kind: KMSIssuer, namespace: a, name: moved, region: eu-central-1}
            exp_annotations: {summary: "KMSIssuer moved signs in eu-central-1, since its key's own region does not answer."}
      - alertname: KMSIssuerReplicaUnusable
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, kind: KMSIssuer, namespace: a, name: usual}
            exp_annotations: {summary: KMSIssuer usual could not sign in one of its failover regions. Its Ready condition says why.}

  - name: a clock that is minutes behind alerts, and a second does not
    interval: 1m
    input_series:
      - {series: kms_issuer_clock_skew_seconds, values: 1x15 -240x15}
    alert_rule_test:
      - {alertname: KMSIssuerClockSkew, eval_time: 15m, exp_alerts: []}
      - alertname: KMSIssuerClockSkew
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The controller's clock is 240 seconds off, and past 60 no certificate is signed."}

  - name: certificates alert while untrusted or left outdated, and not while they move
    interval: 1m
    input_series:
      - {series: 'kms_issuer_certificates_outdated{kind="KMSIssuer",namespace="a",name="left"}', values: 3x420}
      - {series: 'kms_issuer_certificates_outdated{kind="KMSIssuer",namespace="a",name="moving"}', values: 500-1x420}
      - {series: 'kms_issuer_certificates_outdated{kind="KMSIssuer",namespace="a",name="done"}', values: 0x420}
      - {series: 'kms_issuer_certificates_untrusted{kind="KMSIssuer",namespace="a",name="left"}', values: 2x10}
      - {series: 'kms_issuer_certificates_untrusted{kind="KMSIssuer",namespace="a",name="moving"}', values: 9 9 4 0x7}
    alert_rule_test:
      - alertname: KMSIssuerCertificatesUntrusted
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, kind: KMSIssuer, namespace: a, name: left}
            exp_annotations: {summary: 2 certificates of KMSIssuer left chain to a root or key that is no longer trusted.}
      - {alertname: KMSIssuerCertificatesOutdated, eval_time: 5h, exp_alerts: []}
      - alertname: KMSIssuerCertificatesOutdated
        eval_time: 7h
        exp_alerts:
          - exp_labels: {severity: warning, kind: KMSIssuer, namespace: a, name: left}
            exp_annotations: {summary: "3 certificates of KMSIssuer left are outdated, and none has moved for 6 hours."}

  - name: a CRL alerts when it is overdue, and a revocation when it stays unpublished
    interval: 1m
    input_series:
      # A week long, with five, four and one of its days left, or ended.
      - {series: 'kms_issuer_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-5"}', values: 432000x20}
      - {series: 'kms_issuer_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-5"}', values: -172800x20}
      - {series: 'kms_issuer_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-4"}', values: 345600x20}
      - {series: 'kms_issuer_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-4"}', values: -259200x20}
      - {series: 'kms_issuer_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-1"}', values: 86400x20}
      - {series: 'kms_issuer_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-1"}', values: -518400x20}
      - {series: 'kms_issuer_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="ended"}', values: -86400x20}
      - {series: 'kms_issuer_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="ended"}', values: -691200x20}
      - {series: 'kms_issuer_revocations_unpublished{kind="KMSClusterIssuer",name="stuck"}', values: 1x20}
      - {series: 'kms_issuer_revocations_unpublished{kind="KMSClusterIssuer",name="published"}', values: 1x5 0x15}
      - {series: 'kms_issuer_crl_failing{kind="KMSClusterIssuer",name="stuck"}', values: 1x20}
      - {series: 'kms_issuer_crl_failing{kind="KMSClusterIssuer",name="published"}', values: 1x5 0x15}
      - {series: 'kms_issuer_crl_copies_failed{kind="KMSClusterIssuer",name="stuck"}', values: 3x20}
      - {series: 'kms_issuer_crl_copies_failed{kind="KMSClusterIssuer",name="published"}', values: 3x5 0x15}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertname=~"KMSIssuer(CRL|Revocation).*", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="KMSIssuerCRLNotRefreshed",name="days-4"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLNotRefreshed",name="days-1"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLNotRefreshed",name="ended"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLExpiresSoon",name="days-1"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLExpiresSoon",name="ended"}', value: 1}
          - {labels: '{alertname="KMSIssuerRevocationUnpublished",name="stuck"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLFailing",name="stuck"}', value: 1}
          - {labels: '{alertname="KMSIssuerCRLCopiesFailing",name="stuck"}', value: 1}

  - name: an outside CA's CRL alerts months before it ends
    interval: 1m
    input_series:
      # A year long, with so many of its days left.
      - {series: 'kms_issuer_external_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-100"}', values: 8640000x20}
      - {series: 'kms_issuer_external_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-100"}', values: -22896000x20}
      - {series: 'kms_issuer_external_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-90"}', values: 7776000x20}
      - {series: 'kms_issuer_external_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-90"}', values: -23760000x20}
      - {series: 'kms_issuer_external_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-17"}', values: 1468800x20}
      - {series: 'kms_issuer_external_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="days-17"}', values: -30067200x20}
      - {series: 'kms_issuer_external_crl_next_update_timestamp_seconds{kind="KMSClusterIssuer",name="ended"}', values: -86400x20}
      - {series: 'kms_issuer_external_crl_this_update_timestamp_seconds{kind="KMSClusterIssuer",name="ended"}', values: -31622400x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertname=~"KMSIssuerExternalCRL.*", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="KMSIssuerExternalCRLNeedsRenewal",name="days-90"}', value: 1}
          - {labels: '{alertname="KMSIssuerExternalCRLNeedsRenewal",name="days-17"}', value: 1}
          - {labels: '{alertname="KMSIssuerExternalCRLNeedsRenewal",name="ended"}', value: 1}
          - {labels: '{alertname="KMSIssuerExternalCRLExpiresSoon",name="days-17"}', value: 1}
          - {labels: '{alertname="KMSIssuerExternalCRLExpiresSoon",name="ended"}', value: 1}
