//! Rule 9: several clusters sign while two buckets fail and controllers crash. At the moment that a
//! certificate is published, some bucket must hold its line.
//!
//! The recorder and the decision to publish are the real ones. S3, KMS and the clock are models.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::chosen_seeds;
use crate::authority::request::verdict::{self, Requeue};
use crate::record::testing::{Fault, ModelBucket, line};
use crate::record::{Event, Recorder};
use crate::s3::Class;

const SEEDS: std::ops::Range<u64> = 0..300;
const CLUSTERS: [&str; 3] = ["a", "b", "c"];
const EVENTS_PER_HISTORY: usize = 30;
/// A few lines, so that signing has to wait for room.
const MOST_BYTES: usize = 1000;

const SITUATIONS: [&str; 6] = [
    "crashed with a line unstored",
    "held back",
    "not admitted",
    "signed again",
    "in the second bucket",
    "in both buckets",
];

#[derive(Default)]
struct Fleet {
    buckets: [ModelBucket; 2],
    /// By cluster and number.
    unfinished: Mutex<BTreeSet<(usize, usize)>>,
    signatures: Mutex<Vec<Instant>>,
    situations: Mutex<BTreeSet<&'static str>>,
    breaches: Mutex<Vec<String>>,
}

/// One process. Dropping it is a crash.
struct Controller {
    recorder: Arc<Recorder>,
    tasks: JoinSet<()>,
}

impl Fleet {
    fn note(&self, situation: &'static str) {
        self.situations.lock().insert(situation);
    }

    fn start(self: &Arc<Self>, cluster: usize) -> Controller {
        let (recorder, mut tasks) = (Recorder::new(CLUSTERS[cluster], MOST_BYTES), JoinSet::new());
        tasks.spawn(recorder.clone().write_to(self.buckets.to_vec()));
        for request in self.unfinished.lock().iter().filter(|it| it.0 == cluster) {
            tasks.spawn(self.clone().answer(recorder.clone(), *request));
        }
        Controller { recorder, tasks }
    }

    async fn answer(self: Arc<Self>, recorder: Arc<Recorder>, request: (usize, usize)) {
        let mut progress = recorder.progress();
        loop {
            let signing = recorder.begin_signing();
            if recorder.admit().await.is_err() {
                drop(signing);
                self.note("not admitted");
                progress.wait_for(|it| it.failure.is_none()).await.unwrap();
                continue;
            }
            sleep(Duration::from_millis(fastrand::u64(5..50))).await;
            let serial = self.signatures.lock().len();
            self.signatures.lock().push(Instant::now());
            let receipt = recorder.add(line(Event::Certificate, &serial.to_string()));
            drop(signing);
            while let Err(decision) = verdict::recorded(&receipt) {
                if decision.requeue == Requeue::Retry {
                    self.note("held back");
                }
                progress.changed().await.unwrap();
            }
            if !receipt.is_late() {
                return self.publish(request, serial);
            }
            self.note("signed again");
        }
    }

    fn publish(&self, request: (usize, usize), serial: usize) {
        let copies = |bucket: &ModelBucket| {
            let all = bucket.serials().concat();
            all.iter().filter(|it| **it == serial.to_string()).count()
        };
        match self.buckets.each_ref().map(copies) {
            [1, 0] => {}
            [0, 1] => self.note("in the second bucket"),
            [1, 1] => self.note("in both buckets"),
            copies => (self.breaches.lock()).push(format!("{serial} has the copies {copies:?}")),
        }
        if self.signatures.lock()[serial].elapsed() > Duration::from_secs(121) {
            (self.breaches.lock()).push(format!("{serial} is over two minutes old"));
        }
        self.unfinished.lock().remove(&request);
    }
}

fn random_fault() -> Fault {
    let faults = [
        Fault::Hangs,
        Fault::LosesReply,
        Fault::Answers(Class::Unavailable),
        Fault::Answers(Class::Raced),
        Fault::Answers(Class::Denied),
    ];
    faults[fastrand::usize(..faults.len())]
}

async fn history(seed: u64) -> Arc<Fleet> {
    fastrand::seed(seed);
    let (fleet, mut requests) = (Arc::<Fleet>::default(), 0..);
    let mut controllers = [0, 1, 2].map(|cluster| fleet.start(cluster));
    for _ in 0..EVENTS_PER_HISTORY {
        let (cluster, bucket) = (fastrand::usize(..3), &fleet.buckets[fastrand::usize(..2)]);
        let controller = &mut controllers[cluster];
        match fastrand::u8(..10) {
            0 => {
                controller.tasks.shutdown().await;
                if controller.recorder.flush().await > 0 {
                    fleet.note("crashed with a line unstored");
                }
                *controller = fleet.start(cluster);
            }
            1 | 2 => bucket.0.lock().once.push(random_fault()),
            3 | 4 => bucket.0.lock().always = Some(random_fault()),
            5 => bucket.0.lock().always = None,
            _ => {
                for number in requests.by_ref().take(fastrand::usize(1..6)) {
                    fleet.unfinished.lock().insert((cluster, number));
                    let recorder = controller.recorder.clone();
                    (controller.tasks).spawn(fleet.clone().answer(recorder, (cluster, number)));
                }
            }
        }
        let pause = [0, 10, 40, 70, 2_000, 130_000][fastrand::usize(..6)];
        sleep(Duration::from_millis(pause)).await;
    }
    // One bucket is enough for all to finish.
    fleet.buckets[fastrand::usize(..2)].0.lock().always = None;
    sleep(Duration::from_mins(10)).await;
    fleet
}

#[tokio::test(start_paused = true)]
async fn no_history_publishes_a_certificate_that_is_not_in_the_record() {
    let (seeds, mut seen) = (chosen_seeds().unwrap_or(SEEDS), BTreeSet::new());
    for seed in seeds.clone() {
        let fleet = history(seed).await;
        assert_eq!(*fleet.breaches.lock(), [""; 0], "rule 9, seed {seed}");
        assert!(
            fleet.unfinished.lock().is_empty(),
            "seed {seed} never finishes"
        );
        seen.append(&mut fleet.situations.lock());
    }
    let missing: Vec<_> = SITUATIONS.iter().filter(|it| !seen.contains(*it)).collect();
    assert!(
        missing.is_empty() || seeds != SEEDS,
        "no history came to {missing:?}"
    );
}
