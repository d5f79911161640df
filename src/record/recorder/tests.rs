use super::*;
use crate::record::testing::{Fault, LATENCY, ModelBucket, TIMEOUT, line};

fn started<const N: usize>(most_bytes: usize) -> (Arc<Recorder>, [ModelBucket; N]) {
    let buckets = std::array::from_fn(|_| ModelBucket::default());
    let recorder = Recorder::new("a", most_bytes);
    tokio::spawn(recorder.clone().write_to(buckets.to_vec()));
    (recorder, buckets)
}

impl Recorder {
    fn certificate(&self, serial: &str) -> Receipt {
        self.add(line(Event::Certificate, serial))
    }

    /// How long it takes to store one line.
    async fn time_one(&self) -> Duration {
        let began = Instant::now();
        self.certificate("01").stored().await.unwrap();
        began.elapsed()
    }
}

#[tokio::test(start_paused = true)]
async fn a_lone_line_waits_for_one_write_and_no_timer() {
    let (recorder, [bucket]) = started(1 << 20);
    assert_eq!(recorder.time_one().await, LATENCY);
    assert_eq!(bucket.0.lock().calls, 1);
}

#[tokio::test(start_paused = true)]
async fn a_backlog_shares_its_writes_and_a_hung_key_delays_others_only_briefly() {
    let (recorder, [bucket]) = started(1 << 20);
    let _backlog = recorder.begin_signing();
    for _ in 0..200 {
        recorder.certificate("01");
        sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(recorder.flush().await, 0);
    assert!(bucket.0.lock().calls <= 20);
    assert_eq!(bucket.serials().concat().len(), 200);
    assert_eq!(recorder.time_one().await, Duration::from_millis(280));
}

#[tokio::test(start_paused = true)]
async fn a_passing_fault_stores_the_line_once_and_troubles_nobody() {
    for fault in [
        Fault::LosesReply,
        Fault::Answers(Class::Unavailable),
        Fault::Answers(Class::Raced),
        Fault::Answers(Class::ConditionFailed),
    ] {
        let (recorder, [bucket]) = started(1 << 20);
        bucket.0.lock().once = vec![fault; 2];
        assert_eq!(
            recorder.certificate("01").stored().await,
            Ok(()),
            "{fault:?}"
        );
        assert_eq!(bucket.serials(), [["01"]], "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bucket_that_hangs_is_passed_over_for_a_while() {
    let (recorder, [first, second]) = started(1 << 20);
    first.0.lock().once = vec![Fault::Hangs];
    assert!(recorder.time_one().await > TIMEOUT);
    assert_eq!(recorder.time_one().await, LATENCY);
    sleep(Duration::from_secs(30)).await;
    recorder.time_one().await;
    assert_eq!((first.serials().len(), second.serials().len()), (1, 2));
}

#[tokio::test(start_paused = true)]
async fn only_a_wait_of_over_two_minutes_makes_a_line_late() {
    for (outage_seconds, is_late) in [(110, false), (121, true)] {
        let (recorder, [bucket]) = started(1 << 20);
        bucket.0.lock().always = Some(Fault::Answers(Class::Denied));
        let receipt = recorder.certificate("01");
        sleep(Duration::from_secs(outage_seconds)).await;
        assert!(matches!(receipt.state(), State::Failing(_)));
        assert!(!receipt.is_late() && recorder.admit().await.is_err());
        bucket.0.lock().always = None;
        sleep(Duration::from_mins(10)).await;
        assert_eq!(
            (receipt.state(), receipt.is_late()),
            (State::Stored, is_late)
        );
        assert_eq!(recorder.admit().await, Ok(()));
    }
}

#[tokio::test(start_paused = true)]
async fn signing_waits_for_room_and_an_outage_fills_no_more_than_the_bound() {
    let (recorder, [bucket]) = started(1000);
    (0..10).for_each(|_| drop(recorder.certificate("01")));
    let began = Instant::now();
    recorder.admit().await.unwrap();
    assert_eq!(began.elapsed(), LATENCY);

    bucket.0.lock().always = Some(Fault::Hangs);
    (0..1000).for_each(|_| drop(recorder.add(line(Event::Crl, "02"))));
    (0..1000).for_each(|_| drop(recorder.add(line(Event::Revocation, "03"))));
    recorder.certificate("04");
    assert!(recorder.queue.lock().bytes < 3400);
    bucket.0.lock().always = None;
    assert_eq!(recorder.flush().await, 0);
    let mut stored = bucket.serials().concat();
    stored.sort();
    stored.dedup();
    assert_eq!(stored, ["01", "02", "03", "04"]);
}

#[tokio::test(start_paused = true)]
async fn more_found_lists_than_fit_in_memory_are_all_stored() {
    let (recorder, [bucket]) = started(1000);
    for _ in 0..100 {
        let line = line(Event::CrlFound, "01");
        recorder.add_when_there_is_room(line).await;
    }
    assert_eq!(recorder.flush().await, 0);
    assert_eq!(bucket.serials().concat().len(), 100);
}

#[test]
fn an_object_has_the_lines_of_one_day_and_says_if_it_has_revocations() {
    let (mut queue, now) = (Queue::default(), Instant::now());
    for (time, message) in [
        ("2030-01-01T23:59:58.5Z", Event::Certificate),
        ("2030-01-01T23:59:59Z", Event::Crl),
        ("2030-01-02T00:00:00Z", Event::Revocation),
    ] {
        let mut line = line(message, "01");
        line.timestamp = time.parse().unwrap();
        queue.push(&line, now);
    }
    for (lines, start, end) in [
        (2, "date=2030-01-01/235958.500000Z-a-", ".jsonl"),
        (1, "date=2030-01-02/000000.000000Z-a-", ".revoked.jsonl"),
    ] {
        let Turn::Write(batch) = queue.next(now) else {
            panic!("nothing is to be written");
        };
        let path = batch.new_path("a");
        assert_eq!((batch.lines, &path[..33], &path[49..]), (lines, start, end));
    }
}
