//! Whether a record is kept, and whether its buckets would take a write.

use super::Check;
use crate::aws::Identity;
use crate::{kms, s3};

impl Check<'_> {
    pub(super) async fn record(&mut self, kms: &kms::Clients) {
        let locations = match &self.flags.record_url[..] {
            [] => self.settings.record_urls.clone(),
            own => own.to_vec(),
        };
        for location in locations {
            let what = format!("record {location}");
            if !self.is_in_pod && self.flags.record_url.is_empty() {
                let text =
                    "it is kept; to try the controller's right to write it, run check in its pod";
                self.ok(what, text);
                continue;
            }
            let bucket = s3::Client::open(kms.sdk(), &location, None, &Identity::Controller).await;
            let outcome = s3::retrying(|| bucket.try_creating("check")).await;
            self.report(what, outcome.map(|()| "it can be written"));
        }
    }
}
