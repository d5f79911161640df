//! The gauges of issuers. A `Family` for each gauge would copy an issuer's labels a dozen times,
//! and tenants choose how many issuers there are.

use std::collections::BTreeMap;
use std::fmt;

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use strum::{EnumIter, EnumMessage, IntoEnumIterator, IntoStaticStr};

/// A gauge that each issuer may have. Users see its name in snake case after `kms_issuer_`, and its
/// doc comment as the help text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum IssuerGauge {
    /// 1 while the region that signs for the issuer is not its key's own
    IssuerFailedOver,
    /// 1 while the issuer can sign
    IssuerReady,
    /// 1 while the issuer signs but cannot follow its spec
    IssuerBlocked,
    /// Start of the CA certificate
    CaNotBeforeTimestampSeconds,
    /// Earliest expiry in the CA's chain
    CaExpirationTimestampSeconds,
    /// When the staged root is due to start signing
    RotationSwitchTimestampSeconds,
    /// Replicas in the issuer's failoverRegions that could not sign
    IssuerUnusableReplicas,
    /// Valid certificates of the issuer and its children
    Certificates,
    /// Those whose chain or ca.crt is not what their issuer gives now
    CertificatesOutdated,
    /// Those that chain to a root or key that is no longer trusted
    CertificatesUntrusted,
    /// Certificates with no stored request whose Secret cannot be read
    CertificatesUnknown,
    /// Start of the issuer's CRL that ends first
    CrlThisUpdateTimestampSeconds,
    /// End of the issuer's CRL that ends first
    CrlNextUpdateTimestampSeconds,
    /// Start of the CRL that ends first among the outside CAs above the issuer
    ExternalCrlThisUpdateTimestampSeconds,
    /// End of the CRL that ends first among the outside CAs above the issuer
    ExternalCrlNextUpdateTimestampSeconds,
    /// Entries in the issuer's longest CRL
    CrlEntries,
    /// 1 while one of the issuer's CRLs is not signed, stored, published or read from its bucket
    CrlFailing,
    /// KMSRevocations that name the issuer and are not Ready
    RevocationsUnpublished,
    /// Namespaces in which the issuer's ca.crl could not be kept
    CrlCopiesFailed,
}

/// A gauge's value, and its label `region` if it has one.
type Reading = (i64, Option<Box<str>>);

/// An issuer's kind, namespace and name.
type Labels = [Box<str>; 3];

#[derive(Debug, Default)]
pub struct IssuerGauges(Mutex<BTreeMap<Labels, Vec<(IssuerGauge, Reading)>>>);

impl IssuerGauges {
    pub fn set(&self, issuer: [&str; 3], gauge: IssuerGauge, reading: Option<Reading>) {
        let mut issuers = self.0.lock();
        let issuer = issuer.map(Box::from);
        let mut readings = issuers.remove(&issuer).unwrap_or_default();
        readings.retain(|(other, _)| *other != gauge);
        readings.extend(reading.map(|reading| (gauge, reading)));
        if !readings.is_empty() {
            issuers.insert(issuer, readings);
        }
    }

    pub fn forget(&self, issuer: [&str; 3]) {
        self.0.lock().remove(&issuer.map(Box::from));
    }
}

impl Collector for IssuerGauges {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let issuers = self.0.lock();
        for gauge in IssuerGauge::iter() {
            let (name, help) = (gauge.into(), gauge.get_documentation().unwrap_or_default());
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (issuer, readings) in issuers.iter() {
                let Some((_, (value, region))) = readings.iter().find(|one| one.0 == gauge) else {
                    continue;
                };
                let values = issuer.iter().chain(region).map(|value| &**value);
                let labels = ["kind", "namespace", "name", "region"].into_iter();
                let labels: Vec<_> = labels.zip(values).collect();
                family.encode_family(&labels)?.encode_gauge(value)?;
            }
        }
        Ok(())
    }
}
