//! A model of a bucket that fails on demand.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::line::{Event, Line};
use super::recorder::Bucket;
use crate::s3::{Class, S3Error};

pub const LATENCY: Duration = Duration::from_millis(30);
pub const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The write has no effect.
    Answers(Class),
    Hangs,
    /// The write takes effect.
    LosesReply,
}

#[derive(Default)]
pub struct Contents {
    pub objects: BTreeMap<String, Bytes>,
    /// For the next calls, the last first.
    pub once: Vec<Fault>,
    pub always: Option<Fault>,
    pub calls: usize,
}

#[derive(Clone, Default)]
pub struct ModelBucket(pub Arc<Mutex<Contents>>);

impl ModelBucket {
    /// Those of each object, as `line` was given them.
    pub fn serials(&self) -> Vec<Vec<String>> {
        let of_object = |body: &Bytes| {
            let lines = Line::decode_all(body);
            lines.map(|line| line.unwrap().serial.unwrap()).collect()
        };
        self.0.lock().objects.values().map(of_object).collect()
    }
}

impl Bucket for ModelBucket {
    async fn create(&self, path: &str, body: Bytes) -> Result<(), S3Error> {
        sleep(LATENCY / 2).await;
        let (refusal, rest) = {
            let mut contents = self.0.lock();
            contents.calls += 1;
            match contents.once.pop().or(contents.always) {
                Some(Fault::Answers(class)) => (Some(class), LATENCY / 2),
                Some(Fault::Hangs) => (Some(Class::Unavailable), TIMEOUT),
                _ if contents.objects.contains_key(path) => {
                    (Some(Class::ConditionFailed), LATENCY / 2)
                }
                fault => {
                    contents.objects.insert(path.to_owned(), body);
                    (fault.map(|_| Class::Unavailable), LATENCY / 2)
                }
            }
        };
        sleep(rest).await;
        refusal.map_or(Ok(()), |class| {
            Err(S3Error::new(class, "PutObject", path, ""))
        })
    }
}

pub fn line(message: Event, serial: &str) -> Line {
    Line {
        serial: Some(serial.to_owned()),
        ..Line::new(message, None, "KMSClusterIssuer ca")
    }
}
