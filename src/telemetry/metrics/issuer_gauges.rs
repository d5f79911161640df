//! The gauges of issuers. A `Family` for each gauge would copy an issuer's labels a dozen times,
//! and tenants choose how many issuers there are.

use std::collections::BTreeMap;
use std::fmt;

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;

use super::GaugeName;

/// A gauge's value, and its label `region` if it has one.
type Reading = (i64, Option<Box<str>>);

#[derive(Debug, Default)]
pub struct IssuerGauges(Mutex<Table>);

#[derive(Debug, Default)]
struct Table {
    gauges: Vec<&'static GaugeName>,
    /// By the issuer's kind, namespace and name.
    issuers: BTreeMap<[Box<str>; 3], Vec<(&'static GaugeName, Reading)>>,
}

impl IssuerGauges {
    pub fn set(&self, issuer: [&str; 3], gauge: &'static GaugeName, reading: Option<Reading>) {
        let Table { gauges, issuers } = &mut *self.0.lock();
        if !gauges.contains(&gauge) {
            gauges.push(gauge);
        }
        let issuer = issuer.map(Box::from);
        let mut readings = issuers.remove(&issuer).unwrap_or_default();
        readings.retain(|(other, _)| *other != gauge);
        readings.extend(reading.map(|reading| (gauge, reading)));
        if !readings.is_empty() {
            issuers.insert(issuer, readings);
        }
    }

    pub fn forget(&self, issuer: [&str; 3]) {
        self.0.lock().issuers.remove(&issuer.map(Box::from));
    }
}

impl Collector for IssuerGauges {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let table = self.0.lock();
        for gauge in &table.gauges {
            let GaugeName { name, help } = gauge;
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (issuer, readings) in &table.issuers {
                let Some((_, (value, region))) = readings.iter().find(|one| one.0 == *gauge) else {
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
