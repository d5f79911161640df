//! Starts the record, and stores its last lines at the end.

use crate::aws::Identity;
use crate::cli::flags::Flags;
use crate::{kms, record, s3};

pub async fn start(flags: &Flags, kms: &kms::Clients) -> Result<(), String> {
    if flags.record_url.is_empty() {
        return Ok(());
    }
    let cluster = flags.cluster_name.as_deref();
    let cluster = cluster.ok_or("--record-url needs --cluster-name, which each line is given")?;
    let mut buckets = Vec::new();
    for location in &flags.record_url {
        buckets.push(s3::Client::open(kms.sdk(), location, None, &Identity::Controller).await);
    }
    record::start(cluster, buckets);
    Ok(())
}

pub async fn finish() {
    if let Some(recorder) = record::current()
        && let lines @ 1.. = recorder.flush().await
    {
        tracing::error!(
            lines,
            "some lines never reached the record; no certificate of theirs was published"
        );
    }
}
