//! The metrics of the record in S3. They stay at zero where none is kept.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

#[derive(Default)]
pub struct RecordMetrics {
    pub writes: Counter,
    pub errors: Counter,
    pub dropped_lines: Counter,
    pub waiting_lines: Gauge,
    pub failing: Gauge,
}

impl RecordMetrics {
    pub(super) fn registered_in(registry: &mut Registry) -> Self {
        let all = Self::default();
        let help = "Objects stored in the record";
        registry.register("record_writes", help, all.writes.clone());
        let help = "Writes to the record that a bucket did not take";
        registry.register("record_errors", help, all.errors.clone());
        let help = "Lines that were left out of the record, since too many waited";
        registry.register("record_dropped_lines", help, all.dropped_lines.clone());
        let help = "Lines that are not in the record yet";
        registry.register("record_waiting_lines", help, all.waiting_lines.clone());
        let help = "1 while no bucket takes the record, so that no certificate is issued";
        registry.register("record_failing", help, all.failing.clone());
        all
    }
}
