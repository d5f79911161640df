//! Stores lines in the first bucket that answers, and tells those who wait for them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::line::{Event, Line};
use super::queue::{Batch, Queue, Turn};
use crate::aws::clock;
use crate::fair::budget;
use crate::s3::{self, Class, Condition, S3Error, Upload};
use crate::telemetry::metrics::METRICS;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A transient error that lasts this long counts as a failure. A shorter one troubles no request.
const PATIENCE: Duration = Duration::from_secs(1);
/// A bucket that was slow to fail is asked last, for this many times as long as it took.
const REST_FACTOR: u32 = 5;
/// What need not wait for the record waits this long, in case S3 is only slow.
const SHORT_WAIT: Duration = Duration::from_secs(2);
/// A certificate that has waited longer for S3 is signed again.
const OLDEST_WHEN_STORED: Duration = Duration::from_mins(2);

/// The process's one recorder. It is global like the audit log, so that no signature can miss it.
static CURRENT: OnceLock<Arc<Recorder>> = OnceLock::new();

/// None unless this process keeps a record.
pub fn current() -> Option<&'static Arc<Recorder>> {
    CURRENT.get()
}

/// See [`Recorder::admit`].
pub async fn admit() -> Result<(), RecordError> {
    match current() {
        Some(recorder) => Box::pin(recorder.admit()).await,
        None => Ok(()),
    }
}

/// The line is made only if a record is kept.
pub fn add(line: impl FnOnce() -> Line) -> Receipt {
    current().map_or_else(Receipt::default, |recorder| recorder.add(line()))
}

/// Call it before anything is signed.
pub fn start(cluster: &str, buckets: Vec<s3::Client>) {
    let recorder = CURRENT.get_or_init(|| Recorder::new(cluster, budget::unrecorded_lines()));
    tokio::spawn(recorder.clone().write_to(buckets));
}

/// Where objects are written, each once.
pub trait Bucket {
    fn create(&self, path: &str, body: Bytes) -> impl Future<Output = Result<(), S3Error>> + Send;
}

impl Bucket for s3::Client {
    async fn create(&self, path: &str, body: Bytes) -> Result<(), S3Error> {
        let upload = Upload {
            body,
            content_type: "application/x-ndjson",
            cache_control: None,
        };
        self.put(path, &upload, Condition::Absent).await.map(drop)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("waiting for the record, which cannot be written: {0}; this is retried")]
pub struct RecordError(pub S3Error);

/// How far the writing has come.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The batches up to this number are stored.
    pub stored: u64,
    /// Set while no bucket takes the next.
    pub failure: Option<RecordError>,
}

pub struct Recorder {
    cluster: String,
    most_bytes: usize,
    queue: Mutex<Queue>,
    queue_changed: Notify,
    progress: watch::Sender<Progress>,
}

/// Counts a request as on its way to a signature, until it is dropped.
pub struct Signing(Arc<Recorder>);

impl Drop for Signing {
    fn drop(&mut self) {
        let mut queue = self.0.queue.lock();
        queue.signing -= 1;
        if queue.signing == 0 {
            self.0.queue_changed.notify_one();
        }
    }
}

/// Tells whether one line is stored. The default is for a process that keeps no record.
#[derive(Clone, Debug, Default)]
pub struct Receipt(Option<Pending>);

#[derive(Clone, Debug)]
struct Pending {
    batch: u64,
    added_at: Instant,
    stored_at: Arc<OnceLock<Instant>>,
    progress: watch::Receiver<Progress>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum State {
    Stored,
    /// In the batch of this number.
    Queued(u64),
    Failing(RecordError),
}

impl Receipt {
    pub fn state(&self) -> State {
        let Some(line) = self.0.as_ref().filter(|it| it.stored_at.get().is_none()) else {
            return State::Stored;
        };
        let failure = line.progress.borrow().failure.clone();
        failure.map_or(State::Queued(line.batch), State::Failing)
    }

    /// Whether S3 answered so late that the certificate is to be signed again.
    pub fn is_late(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|line| line.stored_at.get() > Some(&(line.added_at + OLDEST_WHEN_STORED)))
    }

    /// Ends when the line is stored or the record fails. The line stays queued after a failure.
    pub async fn stored(&self) -> Result<(), RecordError> {
        let Some(mut progress) = self.0.as_ref().map(|line| line.progress.clone()) else {
            return Ok(());
        };
        loop {
            match self.state() {
                State::Stored => return Ok(()),
                State::Failing(error) => return Err(error),
                State::Queued(_) => {
                    if progress.changed().await.is_err() {
                        // With the recorder gone, the line is never stored.
                        std::future::pending::<()>().await;
                    }
                }
            }
        }
    }

    /// For a CRL or a revocation, which is published even if it must be recorded after.
    pub async fn wait_briefly(&self) {
        let _ = timeout(SHORT_WAIT, self.stored()).await;
    }
}

impl Recorder {
    pub fn new(cluster: &str, most_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            cluster: cluster.to_owned(),
            most_bytes,
            queue: Mutex::default(),
            queue_changed: Notify::new(),
            progress: watch::Sender::default(),
        })
    }

    pub fn progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }

    /// While one of these is held, a small batch waits for more lines.
    pub fn begin_signing(self: &Arc<Self>) -> Signing {
        self.queue.lock().signing += 1;
        Signing(self.clone())
    }

    /// Call it before signing a certificate or a CSR. It waits while S3 is behind, and fails while
    /// S3 does, so that nothing is signed that could not be published.
    pub async fn admit(&self) -> Result<(), RecordError> {
        let is_decided = |progress: &Progress| {
            progress.failure.is_some() || self.queue.lock().bytes < self.most_bytes
        };
        let _ = self.progress().wait_for(is_decided).await;
        self.progress.borrow().failure.clone().map_or(Ok(()), Err)
    }

    pub fn add(&self, mut line: Line) -> Receipt {
        line.timestamp = Timestamp::try_from(clock::now()).unwrap_or_default();
        line.cluster.clone_from(&self.cluster);
        // CRLs and revocations go on through an outage, so only dropping their lines bounds them.
        let most_bytes = match line.message {
            Event::Certificate | Event::Csr => usize::MAX,
            Event::Revocation => 3 * self.most_bytes,
            Event::Crl | Event::CrlFound | Event::Unconfirmed | Event::Other => 2 * self.most_bytes,
        };
        let (mut queue, added_at) = (self.queue.lock(), Instant::now());
        if queue.bytes >= most_bytes {
            METRICS.record.dropped_lines.inc();
            tracing::error!(issuer = line.issuer, kind = ?line.message, "a line is left out of the record, since too many wait for S3");
            return Receipt::default();
        }
        let (batch, stored_at) = queue.push(&line, added_at);
        METRICS.record.waiting_lines.inc();
        self.queue_changed.notify_one();
        Receipt(Some(Pending {
            batch,
            added_at,
            stored_at,
            progress: self.progress(),
        }))
    }

    /// For many lines in a row, which `add` would drop even though S3 is well.
    pub async fn add_when_there_is_room(&self, line: Line) {
        // During an outage it is kept if it fits, as any other.
        let _ = self.admit().await;
        self.add(line);
    }

    /// For the end of the process. Gives the number of lines that are still not stored.
    pub async fn flush(&self) -> usize {
        let mut progress = self.progress();
        let is_empty = |_: &Progress| self.queue.lock().lines == 0;
        let _ = timeout(SHORT_WAIT, progress.wait_for(is_empty)).await;
        self.queue.lock().lines
    }

    /// Writes one batch at a time, for ever. Lines that come meanwhile make up the next.
    pub async fn write_to<B: Bucket>(self: Arc<Self>, buckets: Vec<B>) {
        let mut targets: Vec<_> = buckets.into_iter().map(Target::new).collect();
        loop {
            let turn = self.queue.lock().next(Instant::now());
            match turn {
                Turn::Write(batch) => self.store(batch, &mut targets).await,
                Turn::Wait(Some(end)) => drop(timeout_at(end, self.queue_changed.notified()).await),
                Turn::Wait(None) => self.queue_changed.notified().await,
            }
        }
    }

    async fn store<B: Bucket>(&self, mut batch: Batch, targets: &mut [Target<B>]) {
        let body = Bytes::from(std::mem::take(&mut batch.body));
        let mut path = batch.new_path(&self.cluster);
        let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
        while let Err(error) = create_in_any(targets, &path, &body).await {
            if error.class == Class::ConditionFailed {
                path = batch.new_path(&self.cluster);
            }
            let may_pass = error.class.is_transient() || error.class.is_conflict();
            if !may_pass || began.elapsed() >= PATIENCE {
                METRICS.record.failing.set(1);
                let failure = Some(RecordError(error));
                self.progress.send_modify(|it| it.failure = failure);
            }
            sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        batch.stored_at.get_or_init(Instant::now);
        {
            let mut queue = self.queue.lock();
            queue.bytes -= body.len();
            queue.lines -= batch.lines;
        }
        METRICS.record.failing.set(0);
        let lines = i64::try_from(batch.lines).unwrap_or_default();
        METRICS.record.waiting_lines.dec_by(lines);
        self.progress.send_replace(Progress {
            stored: batch.number,
            failure: None,
        });
    }
}

/// A bucket, and how its last calls went.
struct Target<B> {
    bucket: B,
    /// A path whose write got no clear answer.
    in_doubt: Option<String>,
    rests_until: Instant,
}

impl<B: Bucket> Target<B> {
    fn new(bucket: B) -> Self {
        Self {
            bucket,
            in_doubt: None,
            rests_until: Instant::now(),
        }
    }

    async fn create(&mut self, path: &str, body: Bytes) -> Result<(), S3Error> {
        let began = Instant::now();
        let outcome = self.bucket.create(path, body).await;
        let is_in_doubt = self.in_doubt.as_deref() == Some(path);
        // The path is random, so an object there is from our own write, whose reply was lost.
        let is_ours = |error: &S3Error| error.class == Class::ConditionFailed && is_in_doubt;
        let Some(error) = outcome.err().filter(|error| !is_ours(error)) else {
            METRICS.record.writes.inc();
            return Ok(());
        };
        METRICS.record.errors.inc();
        tracing::warn!(%error, "a bucket did not take a write to the record");
        if error.class == Class::Unavailable {
            self.in_doubt = Some(path.to_owned());
        }
        self.rests_until = Instant::now() + began.elapsed() * REST_FACTOR;
        Err(error)
    }
}

/// Tries each bucket once. If all fail, gives the error of the first in the user's order.
async fn create_in_any<B: Bucket>(
    targets: &mut [Target<B>],
    path: &str,
    body: &Bytes,
) -> Result<(), S3Error> {
    let now = Instant::now();
    let mut in_turn: Vec<_> = targets.iter_mut().enumerate().collect();
    in_turn.sort_by_key(|(_, target)| target.rests_until > now);
    let mut errors = Vec::new();
    for (index, target) in in_turn {
        match target.create(path, body.clone()).await {
            Ok(()) => return Ok(()),
            Err(error) => errors.push((index, error)),
        }
    }
    // A taken path comes first, since a new one mends that.
    let rank = |(index, error): &(usize, S3Error)| (error.class != Class::ConditionFailed, *index);
    let first = errors.into_iter().min_by_key(rank);
    first.map_or(Ok(()), |(_, error)| Err(error))
}

#[cfg(test)]
mod tests;
