//! Prometheus metrics. Labels come from fixed lists, or name an issuer or key; never a request.

mod issuer_gauges;
mod record;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub use self::issuer_gauges::IssuerGauge;
use self::issuer_gauges::IssuerGauges;
use self::record::RecordMetrics;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Fixed<const N: usize> = [(&'static str, &'static str); N];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

/// All the metrics of the process.
pub struct Metrics {
    registry: Registry,
    requests: Family<Fixed<2>, Counter>,
    kms_duration: Family<Fixed<1>, Histogram, fn() -> Histogram>,
    kms_errors: Family<Fixed<2>, Counter>,
    key_ready: Family<[(&'static str, String); 1], Gauge>,
    issuers: Arc<IssuerGauges>,
    pub signing_duration: Histogram,
    pub backlog: Gauge,
    pub leader: Gauge,
    pub clock_skew: Gauge,
    pub record: RecordMetrics,
}

/// 2.5 ms to 20 s.
fn latency() -> Histogram {
    Histogram::new(exponential_buckets(0.0025, 2.0, 14))
}

/// Registers a metric that starts from its default.
fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    fn new() -> Self {
        let mut registry = Registry::with_prefix("kms_issuer");
        let r = &mut registry;
        let issuers = Arc::<IssuerGauges>::default();
        r.register_collector(Box::new(issuers.clone()));
        let signing_duration = latency();
        let help = "From CSR to verified certificate";
        r.register("signing_duration_seconds", help, signing_duration.clone());
        let kms_duration = Family::new_with_constructor(latency as fn() -> Histogram);
        let help = "Latency of KMS calls";
        r.register("kms_request_duration_seconds", help, kms_duration.clone());
        let metrics = Self {
            requests: add(r, "requests", "Outcomes written to requests"),
            backlog: add(
                r,
                "backlog_requests",
                "Approved requests that are not finished",
            ),
            kms_errors: add(r, "kms_errors", "Failed KMS calls"),
            key_ready: add(r, "key_ready", "1 while the KMSKey is Ready"),
            leader: add(r, "leader", "1 on the replica that signs"),
            clock_skew: add(
                r,
                "clock_skew_seconds",
                "How far our clock was ahead of KMS's at its last reply",
            ),
            record: RecordMetrics::registered_in(r),
            signing_duration,
            kms_duration,
            issuers,
            registry,
        };
        // `increase()` misses the first event of a series that did not start at zero.
        for kind in [
            "CertificateRequest",
            "CertificateSigningRequest",
            "PodCertificateRequest",
        ] {
            for outcome in ["issued", "failed", "denied", "pending"] {
                let labels = [("kind", kind), ("outcome", outcome)];
                metrics.requests.get_or_create(&labels).get();
            }
        }
        for class in [
            "throttled",
            "unavailable",
            "refused",
            "invalid",
            "bad_signature",
        ] {
            let labels = [("operation", "Sign"), ("class", class)];
            metrics.kms_errors.get_or_create(&labels).get();
        }
        metrics
    }

    pub fn count_request(&self, kind: &'static str, outcome: &'static str) {
        self.requests
            .get_or_create(&[("kind", kind), ("outcome", outcome)])
            .inc();
    }

    pub fn time_kms_call(&self, operation: &'static str, took: Duration) {
        self.kms_duration
            .get_or_create(&[("operation", operation)])
            .observe(took.as_secs_f64());
    }

    pub fn count_kms_error(&self, operation: &'static str, class: &'static str) {
        self.kms_errors
            .get_or_create(&[("operation", operation), ("class", class)])
            .inc();
    }

    /// None forgets the key.
    pub fn set_key(&self, name: &str, ready: Option<bool>) {
        let labels = [("name", name.to_owned())];
        if let Some(ready) = ready {
            self.key_ready.get_or_create(&labels).set(ready.into());
        } else {
            self.key_ready.remove(&labels);
        }
    }

    /// Ends all of its series.
    pub fn forget_issuer(&self, issuer: [&str; 3]) {
        self.issuers.forget(issuer);
    }

    /// `issuer` is its kind, namespace and name. None ends the series.
    pub fn set_issuer_gauge(&self, issuer: [&str; 3], gauge: IssuerGauge, value: Option<i64>) {
        self.issuers
            .set(issuer, gauge, value.map(|value| (value, None)));
    }

    /// `signing` is the region that signs for the issuer, and whether it is a failover region.
    pub fn set_signing_region(&self, issuer: [&str; 3], signing: Option<(&str, bool)>) {
        let reading =
            signing.map(|(region, is_failover)| (is_failover.into(), Some(region.into())));
        self.issuers
            .set(issuer, IssuerGauge::IssuerFailedOver, reading);
    }

    pub fn render(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        text.shrink_to_fit();
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(metrics: &Metrics) -> Vec<String> {
        let text = metrics.render().unwrap();
        let named = text.lines().filter(|line| line.contains("name=\""));
        named.map(str::to_owned).collect()
    }

    #[test]
    fn an_issuer_has_a_series_for_each_value_until_it_is_forgotten() {
        let metrics = Metrics::new();
        let set = |name, expiration| {
            for (gauge, value) in [
                (IssuerGauge::IssuerReady, Some(1)),
                (IssuerGauge::IssuerBlocked, Some(0)),
                (IssuerGauge::CaExpirationTimestampSeconds, expiration),
            ] {
                metrics.set_issuer_gauge(["KMSClusterIssuer", "", name], gauge, value);
            }
        };
        set("a", Some(5));
        set("b", Some(6));
        set("b", None);
        assert_eq!(
            series(&metrics),
            [
                r#"kms_issuer_issuer_ready{kind="KMSClusterIssuer",namespace="",name="a"} 1"#,
                r#"kms_issuer_issuer_ready{kind="KMSClusterIssuer",namespace="",name="b"} 1"#,
                r#"kms_issuer_issuer_blocked{kind="KMSClusterIssuer",namespace="",name="a"} 0"#,
                r#"kms_issuer_issuer_blocked{kind="KMSClusterIssuer",namespace="",name="b"} 0"#,
                r#"kms_issuer_ca_expiration_timestamp_seconds{kind="KMSClusterIssuer",namespace="",name="a"} 5"#,
            ]
        );
        metrics.forget_issuer(["KMSClusterIssuer", "", "a"]);
        assert_eq!(series(&metrics).len(), 2);
    }

    #[test]
    fn an_issuer_has_a_series_only_for_the_region_that_signs_now() {
        let (metrics, issuer) = (Metrics::new(), ["KMSIssuer", "a", "ca"]);
        metrics.set_signing_region(issuer, Some(("eu-west-1", false)));
        metrics.set_signing_region(issuer, Some(("eu-west-2", true)));
        assert_eq!(
            series(&metrics),
            [
                r#"kms_issuer_issuer_failed_over{kind="KMSIssuer",namespace="a",name="ca",region="eu-west-2"} 1"#
            ]
        );
        metrics.forget_issuer(issuer);
        assert!(series(&metrics).is_empty());
    }

    #[test]
    fn a_gauge_is_described_by_its_doc_comment() {
        let text = Metrics::new().render().unwrap();
        let help = "# HELP kms_issuer_issuer_failed_over 1 while the region that signs for the issuer is not its key's own";
        assert!(
            text.lines().any(|line| line.trim_end_matches('.') == help),
            "{text}"
        );
    }

    #[test]
    fn a_label_value_cannot_end_its_series() {
        let (metrics, name) = (Metrics::new(), "a/\"} 0\nb\\");
        metrics.set_key(name, Some(true));
        assert_eq!(
            series(&metrics),
            [r#"kms_issuer_key_ready{name="a/\"} 0\nb\\"} 1"#]
        );
        metrics.set_key(name, None);
        assert!(series(&metrics).is_empty());
    }
}
