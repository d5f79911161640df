use tokio::time::sleep;

use super::*;

impl Key for &'static str {
    fn namespace(&self) -> Option<&str> {
        Some(self.split_once('/')?.0)
    }
}

#[test]
fn namespaces_take_turns_and_a_key_waits_once() {
    let queue = Queue::default();
    for key in ["a/1", "a/2", "a/3", "a/1", "b/1", "root", "b/2"] {
        queue.wake(key);
    }
    let order: Vec<_> = std::iter::from_fn(|| queue.pop(|_| true)).collect();
    assert_eq!(order, ["root", "a/1", "b/1", "a/2", "b/2", "a/3"]);
}

/// Records when each reconcile began, with the count of reconciles that its memory holds.
struct Recorder {
    start: Instant,
    reconciles: Mutex<Vec<String>>,
}

impl Reconciler for Recorder {
    type Key = &'static str;
    type Memory = u32;

    const MOST_AT_ONCE: usize = 1;

    async fn reconcile(&self, key: &&'static str, earlier: &mut u32) -> Result<Next, ApiError> {
        let line = format!("{key}#{earlier}@{}", self.start.elapsed().as_secs());
        self.reconciles.lock().push(line);
        *earlier += 1;
        if *key == "slow" {
            sleep(Duration::from_secs(10)).await;
        } else if key.contains("/hung") {
            sleep(Duration::from_secs(1000)).await;
        }
        Ok(match *key {
            "timed" => Next::After(Duration::from_secs(30)),
            _ => Next::Done,
        })
    }
}

/// Wakes each key at its second, and gives the reconciles of the first minute.
async fn reconciles(wakes: &[(u64, &'static str)]) -> Vec<String> {
    reconciles_until(59, wakes).await
}

async fn reconciles_until(end: u64, wakes: &[(u64, &'static str)]) -> Vec<String> {
    let (queue, lifecycle, start) = (Queue::default(), Lifecycle::default(), Instant::now());
    let recorder = Arc::new(Recorder {
        start,
        reconciles: Mutex::default(),
    });
    let script = async {
        for (second, key) in wakes {
            tokio::time::sleep_until(start + Duration::from_secs(*second)).await;
            queue.wake(*key);
        }
        tokio::time::sleep_until(start + Duration::from_secs(end)).await;
        lifecycle.shutdown.cancel();
    };
    tokio::join!(queue.run(recorder.clone(), &lifecycle), script);
    recorder.reconciles.lock().clone()
}

#[tokio::test(start_paused = true)]
async fn a_key_woken_during_its_reconcile_gets_one_more_and_holds_up_no_other() {
    assert_eq!(
        reconciles(&[(0, "slow"), (1, "slow"), (2, "slow"), (3, "other")]).await,
        ["slow#0@0", "other#0@3", "slow#0@10"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_reconcile_keeps_its_memory_and_puts_off_the_timer_of_the_last() {
    assert_eq!(
        reconciles(&[(0, "timed"), (20, "timed")]).await,
        ["timed#0@0", "timed#1@20", "timed#2@50"]
    );
}

#[tokio::test(start_paused = true)]
async fn slow_reconciles_do_not_pile_up_and_one_namespace_leaves_room_for_others() {
    let hung = |namespaces: usize| {
        let key = |number| &*format!("{}/hung{number}", number % namespaces).leak();
        (0..500).map(|number| (0, key(number))).collect::<Vec<_>>()
    };
    let of_one = reconciles_until(300, &[hung(1), vec![(200, "other/well")]].concat()).await;
    assert_eq!((of_one.len(), &*of_one[64]), (65, "other/well#0@200"));
    assert_eq!(reconciles_until(300, &hung(500)).await.len(), 128);
}
